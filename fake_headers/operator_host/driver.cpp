// The main() of an operator's host code. It answers one question from ascinterp/host_code/protocol.py, and ends.
// The question is words on standard input; the answer is JSON on standard output, or else the report of a crash.
#include "prelude.h"
#include "driver.h"

#include <sys/resource.h>
#include <sys/time.h>

#include "../host/crash.h"

namespace ascinterp {
namespace {
constexpr size_t TILING_CAPACITY = 1 << 20, MOST_WORKSPACES = 16, MOST_LOGGED = 20;
constexpr rlim_t MOST_PRINTED = 1 << 20, MOST_MEMORY = rlim_t(4) << 30;
constexpr int WAITS_PER_CPU_SECOND = 20;  // a busy machine may be slow to give the time

int answers = -1;
struct Session {
    std::map<std::string, std::string> facts;
    std::vector<std::string> log;
}* session;

template <typename T> T next()
{
    T value{};
    std::cin >> value;
    return value;
}

// Bytes come in hexadecimal, after an `x`.
std::string nextBytes()
{
    const std::string digits = next<std::string>();
    const auto digit = [&](size_t place) { return digits[place] - (digits[place] < 'a' ? '0' : 'a' - 10); };
    std::string bytes(digits.size() / 2, 0);
    for (size_t place = 0; place < bytes.size(); ++place) bytes[place] = digit(2 * place + 1) << 4 | digit(2 * place + 2);
    return bytes;
}

// A copy that lasts, with zeros after it to end a string.
void* kept(const std::string& bytes, size_t roomBefore = 0)
{
    char* memory = new char[roomBefore + bytes.size() + 8]();
    bytes.copy(memory + roomBefore, bytes.size());
    return memory;
}

ge::Format nextLayout(gert::Shape& shape)
{
    const std::string name = nextBytes();
    const ge::Format format = ge::TypeUtils::SerialStringToFormat(name);
    if (format == ge::FORMAT_RESERVED) notModelled(("the format `" + name + "`").c_str());
    for (size_t axes = next<size_t>(); axes > 0; --axes) shape.AppendDim(next<int64_t>());
    return format;
}

gert::Tensor* nextTensor()
{
    const ge::DataType type = ge::TypeUtils::SerialStringToDataType(nextBytes());
    gert::StorageShape shape;
    const ge::Format origin = nextLayout(shape.MutableOriginShape());
    const ge::Format format = nextLayout(shape.MutableStorageShape());
    void* values = next<bool>() ? kept(nextBytes()) : nullptr;
    return new gert::Tensor(shape, {origin, format, {}}, values ? gert::kOnHost : gert::kOnDeviceHbm, type, values);
}

void readPorts(gert::Ports& side)
{
    for (size_t ports = next<size_t>(); ports > 0; --ports) {
        const size_t count = next<size_t>();
        side.ports.emplace_back(side.tensors.size(), count);
        for (size_t member = 0; member < count; ++member) side.tensors.push_back(nextTensor());
    }
}

const void* nextAttribute(int depth)
{
    if (depth == 0) return kept(nextBytes());
    const size_t count = next<size_t>();
    if (depth == 1) {
        auto list = static_cast<gert::ContinuousVector*>(kept(nextBytes(), 2 * sizeof(size_t)));
        list->Init(count);
        list->SetSize(count);
        return list;
    }
    auto rows = new gert::ContinuousVectorVector;
    while (rows->GetSize() < count) rows->rows_.push_back(static_cast<const gert::ContinuousVector*>(nextAttribute(1)));
    return rows;
}

[[noreturn]] void answer(const char* outcome, const std::string& value)
{
    const std::string log = jsonList(session->log, [](auto& line) { return line; });
    dprintf(answers, "%s", jsonObject({{outcome, value}, {"log", log}}).c_str());
    std::cout.flush();
    fflush(stdout);
    _exit(0);
}

template <typename Context> void call(const char* stage, Function<Context> function, Context& context)
{
    if (function && function(&context) != ge::GRAPH_SUCCESS) answer("refused", json(stage));
}

std::string describeTensor(const gert::Tensor* tensor)
{
    const gert::Shape& shape = tensor->GetOriginShape();
    const std::vector<int64_t> lengths(&shape[0], &shape[0] + std::min(shape.GetDimNum(), shape.kMaxDimNum));
    return jsonObject({{"shape", json(lengths)}, {"type", jsonType(tensor->GetDataType())}});
}

std::string infer(const Registered& entry, const gert::ComputeNodeInfo& node)
{
    gert::InferDataTypeContext types;
    gert::InferShapeContext shapes;
    types.node_ = shapes.node_ = &node;
    call("InferDataType", entry.inferType, types);
    call("InferShape", entry.inferShape, shapes);
    return jsonList(node.outputs_.tensors, describeTensor);
}

std::string tile(const Registered& entry, const gert::ComputeNodeInfo& node)
{
    gert::TilingParseContext parse;
    gert::TilingContext tiling;
    tiling.node_ = parse.node_ = &node;
    tiling.platform_ = parse.platform_ = new fe::PlatFormInfos;
    tiling.info_ = parse.info_ = entry.newCompileInfo ? entry.newCompileInfo() : calloc(4096, 1);
    tiling.data_.Init(TILING_CAPACITY, calloc(TILING_CAPACITY, 1));
    const auto sizes = gert::ContinuousVector::Create<size_t>(MOST_WORKSPACES);
    tiling.workspaces_ = reinterpret_cast<gert::TypedContinuousVector<size_t>*>(sizes.get());
    call("TilingParse", entry.parse, parse);
    call("tiling", entry.tiling, tiling);

    const size_t* workspaces = tiling.workspaces_->GetData();
    std::string digits;
    for (size_t place = 0; place < std::min(tiling.data_.GetDataSize(), TILING_CAPACITY); ++place) {
        const uint8_t byte = static_cast<uint8_t*>(tiling.data_.GetData())[place];
        digits += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    }
    return jsonObject({
        {"data", json(digits.c_str())},
        {"key", std::to_string(tiling.key_)},
        {"blocks", std::to_string(tiling.blocks_)},
        {"schedule_mode", std::to_string(tiling.scheduleMode_)},
        {"workspaces", json(std::vector<int64_t>(workspaces, workspaces + tiling.GetWorkspaceNum()))},
        {"local_memory", std::to_string(tiling.localMemory_)},
        {"clears_workspace", json(tiling.clears_)},
    });
}

void limit(int resource, rlim_t most)
{
    const rlimit limits = {most, most};
    setrlimit(resource, &limits);
}

// Runs before the constructors of the operator's globals, which may crash, hang, log or ask about the chip.
__attribute__((constructor(101))) void start()
{
    static std::ios_base::Init streams;
    answers = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    reportCrashesTo(answers);
    reportSignal(SIGPROF);
    reportSignal(SIGALRM);
    signal(SIGXFSZ, SIG_IGN);
    limit(RLIMIT_FSIZE, MOST_PRINTED);
    limit(RLIMIT_AS, MOST_MEMORY);

    const int seconds = next<int>();
    const itimerval timer = {{}, {seconds, 0}};
    setitimer(ITIMER_PROF, &timer, nullptr);
    alarm(seconds * WAITS_PER_CPU_SECOND);
    session = new Session;
    for (size_t count = next<size_t>(); count > 0; --count) {
        const std::string key = next<std::string>();
        session->facts[key] = next<std::string>();
    }
}

void logFormatted(const char* file, int line, const char* format, va_list values)
{
    char text[2048];
    vsnprintf(text, sizeof text, format, values);
    if (session->log.size() < MOST_LOGGED) {
        session->log.push_back(jsonObject({{"file", json(file)}, {"line", json(int64_t(line))}, {"text", json(text)}}));
    }
}
}

std::string factText(const std::string& key)
{
    const auto found = session->facts.find(key);
    if (found == session->facts.end()) notModelled(("the platform's `" + key + "`").c_str());
    return found->second;
}

uint64_t fact(const char* key) { return std::stoull(factText(key)); }

void notModelled(const char* what) { answer("unsupported", json(what)); }

void logError(const char* file, int line, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    logFormatted(file, line, format, values);
    va_end(values);
}
}

// The toolkit's log, which opbase writes to. Only errors are wanted.
extern "C" __attribute__((weak)) int32_t CheckLogLevel(int32_t module, int32_t level) { return level >= 3; }

extern "C" __attribute__((weak)) void DlogRecord(int32_t module, int32_t level, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    if (CheckLogLevel(module, level)) ascinterp::logFormatted("", 0, format, values);
    va_end(values);
}

int main()
{
    using namespace ascinterp;
    const std::string question = next<std::string>();
    if (question == "describe") answer("result", describeOperators());
    const std::string type = nextBytes();
    gert::ComputeNodeInfo node;
    node.type_ = type.c_str();
    readPorts(node.inputs_);
    readPorts(node.outputs_);
    for (size_t count = next<size_t>(); count > 0; --count) node.attributes_.values_.push_back(nextAttribute(next<int>()));
    answer("result", (question == "infer" ? infer : tile)(defined(type), node));
}
