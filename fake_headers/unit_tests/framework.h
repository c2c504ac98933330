// The classes behind gtest's macros and the CPU debugging library.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

namespace ascinterp {
// What one assertion found. It is true if the assertion holds.
struct Outcome {
    explicit operator bool() const { return holds; }
    bool holds;
    std::string text;
};

template <typename T>
auto shown(const T& value, int) -> decltype(std::declval<std::ostream&>() << value, std::string())
{
    std::ostringstream text;
    text.precision(9);
    if constexpr (std::is_arithmetic_v<T>) {
        text << +value;
    } else if constexpr (std::is_pointer_v<T>) {
        text << (const void*)value;
    } else {
        text << value;
    }
    return text.str();
}
template <typename T>
std::string shown(const T&, ...) { return "an object"; }

template <typename A, typename B, typename Test>
Outcome compare(const char* text, const A& a, const B& b, Test test)
{
    if (test(a, b)) {
        return {true};
    }
    return {false, std::string(text) + ", but they are " + shown(a, 0) + " and " + shown(b, 0)};
}

// Within four steps of the type, as gtest has it.
template <typename T>
bool almostEqual(T a, T b)
{
    for (int step = 0; step < 4 && a != b; ++step) {
        a = std::nextafter(a, b);
    }
    return a == b;
}

inline bool sameText(const char* a, const char* b) { return a && b ? strcmp(a, b) == 0 : a == b; }

enum class Ending { FAILED, FATAL, SKIPPED, PASSED };
inline bool hasFailed = false, mustStop = false;

struct Remark {
    template <typename T>
    Remark& operator<<(const T& value) { return text << value, *this; }
    Remark& operator<<(std::ostream& (*manipulator)(std::ostream&)) { return text << manipulator, *this; }
    std::ostringstream text;
};

// It is assigned its remark, so that a failed assertion can be returned from a void function.
struct Verdict {
    void operator=(const Remark& remark) const
    {
        const std::string more = remark.text.str(), all = more.empty() || text.empty() ? text + more : text + ": " + more;
        hasFailed |= ending == Ending::FAILED || ending == Ending::FATAL;
        mustStop |= ending == Ending::FATAL || ending == Ending::SKIPPED;
        if (ending != Ending::PASSED) {
            Call{ending == Ending::SKIPPED ? "TestSkipped" : "TestFailed"}(all.data(), all.size(), file, strlen(file), line);
        }
    }
    Ending ending;
    std::string text;
    const char* file;
    int line;
};

// __FILE__, as it lies in the scratch copy. A test may write beside it.
inline const char* inScratchCopy(const char* file)
{
    static std::set<std::string> names;
    const std::string from = getenv("ASCINTERP_TESTS"), path = file;
    const bool isCopied = path.compare(0, from.size(), from) == 0;
    return names.insert(isCopied ? getenv("ASCINTERP_TESTS_COPY") + path.substr(from.size()) : path).first->c_str();
}

inline std::multimap<std::string, std::function<void()>>& tests()
{
    static std::multimap<std::string, std::function<void()>> all;
    return all;
}

inline int runTest(const char* name)
{
    const auto [first, last] = tests().equal_range(name);
    if (first == last) {
        Verdict{Ending::SKIPPED, "the preprocessor leaves it out", "", 0} = Remark();
    }
    std::for_each(first, last, [](auto& test) { test.second(); });
    return 0;
}
}

namespace testing {
class Test {
public:
    virtual ~Test() = default;
    static void SetUpTestSuite() {}
    static void TearDownTestSuite() {}
    static void SetUpTestCase() {}
    static void TearDownTestCase() {}
    static bool HasFailure() { return ascinterp::hasFailed; }
    static bool HasFatalFailure() { return ascinterp::hasFailed && ascinterp::mustStop; }

    void runWithSetUp()
    {
        SetUp();
        if (!ascinterp::mustStop) {
            TestBody();
        }
        TearDown();
    }

protected:
    virtual void SetUp() {}
    virtual void TearDown() {}
    virtual void TestBody() = 0;
};

template <typename T>
struct WithParamInterface {
    using ParamType = T;
    static const T& GetParam() { return *parameter; }
    static inline const T* parameter = nullptr;
};
template <typename T>
struct TestWithParam : Test, WithParamInterface<T> {};

template <typename... T>
auto Values(T... values) { return [=](auto use) { (use(values), ...); }; }
template <typename Container>
auto ValuesIn(const Container& values)
{
    const std::vector copy(std::begin(values), std::end(values));
    return [=](auto use) { std::for_each(copy.begin(), copy.end(), use); };
}
template <typename T>
auto Range(T first, T end, T step = 1) { return [=](auto use) { for (T value = first; value < end; value += step) use(value); }; }
inline auto Bool() { return Values(false, true); }

inline void InitGoogleTest(int* = nullptr, char** = nullptr) {}
}

namespace ascinterp {
template <typename Suite>
std::vector<typename Suite::ParamType>& parameters()
{
    static std::vector<typename Suite::ParamType> all;
    return all;
}

template <typename Suite, typename Generator>
bool addParameters(Generator generate)
{
    generate([](const auto& value) { parameters<Suite>().push_back(value); });
    return true;
}

// It derives from the test, since a fixture's functions are commonly protected. `Suite` is void without parameters.
template <typename OneTest, typename Suite>
struct Runner : OneTest {
    static bool add(const char* name) { return tests().emplace(name, run), true; }

    static void run()
    {
        OneTest::SetUpTestSuite();
        OneTest::SetUpTestCase();
        if constexpr (std::is_void_v<Suite>) {
            std::make_unique<OneTest>()->runWithSetUp();
        } else {
            for (const typename Suite::ParamType parameter : parameters<Suite>()) {
                mustStop = false;
                Suite::parameter = &parameter;
                std::make_unique<OneTest>()->runWithSetUp();
            }
        }
        OneTest::TearDownTestCase();
        OneTest::TearDownTestSuite();
    }
};

inline std::map<void*, size_t> sharedSizes;
}

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {
using ::KernelMode;
// The kernel's own code tells which cores it needs.
inline void SetKernelMode(KernelMode) {}

// The test and its kernels know the memory by one address, so a pointer may be stored in it.
inline void* GmAlloc(size_t size)
{
    void* address = ascinterp::Call{"GmAlloc"}(size);
    if (mmap(address, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0) != address) {
        ascinterp::Call{"GmUnavailable"}();
    }
    ascinterp::sharedSizes[address] = size + 1;
    return address;
}

inline void GmFree(void* address)
{
    ascinterp::Call{"GmFree"}(address);
    munmap(address, ascinterp::sharedSizes[address]);
}
}
