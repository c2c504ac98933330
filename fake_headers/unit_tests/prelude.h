// Comes before a kernel's unit test when it is compiled natively, and stands for gtest.h and tikicpulib.h.
#pragma once
#include "asc_unit_libraries.h"  // operator_tests/unit_build.py writes it, and the next

// In CPU debugging a test sees all that its kernel does.
#define __CCE_KT_TEST__ 1
#define __NPU_ARCH__ ASC_NPU_ARCH
#include "../language.h"
#include "../operator_build.h"
#include "asc_unit_codes.h"

#define ICPU_SET_TILING_KEY(key) (void)::ascinterp::Call{"SetTilingKey"}(key);
#define ICPU_RUN_KF(kernel, blocks, ...) { (kernel)<<<(blocks)>>>(__VA_ARGS__); }

#define ASC_TEST(suite, name, Base, Parameters)                                                      \
    class suite##_##name##_Test : public Base { void TestBody() override; };                         \
    static bool suite##_##name##_added =                                                             \
        ::ascinterp::Runner<suite##_##name##_Test, Parameters>::add(#suite "." #name);               \
    void suite##_##name##_Test::TestBody()
#define TEST(suite, name) ASC_TEST(suite, name, ::testing::Test, void)
#define TEST_F(suite, name) ASC_TEST(suite, name, suite, void)
#define TEST_P(suite, name) ASC_TEST(suite, name, suite, suite)
#define INSTANTIATE_TEST_SUITE_P(prefix, suite, values, ...) \
    static bool prefix##_##suite##_added = ::ascinterp::addParameters<suite>(values)
#define INSTANTIATE_TEST_CASE_P INSTANTIATE_TEST_SUITE_P

#define ASC_END(ending, text) \
    ::ascinterp::Verdict{::ascinterp::Ending::ending, text, __builtin_FILE(), __LINE__} = ::ascinterp::Remark()
#define ASC_CHECK(...) switch (0) case 0: default: if (const ::ascinterp::Outcome asc_outcome = (__VA_ARGS__)); else
#define ASC_EXPECT(...) ASC_CHECK(__VA_ARGS__) ASC_END(FAILED, "expected " + asc_outcome.text)
#define ASC_ASSERT(...) ASC_CHECK(__VA_ARGS__) return ASC_END(FATAL, "expected " + asc_outcome.text)
#define ASC_HOLDS(text, ...) ::ascinterp::Outcome{static_cast<bool>(__VA_ARGS__), text}
#define ASC_TWO(a, b, text, test) \
    ::ascinterp::compare(text, a, b, [&](const auto& asc_a, const auto& asc_b) { return test; })
#define ASC_ORDER(a, sign, b) ASC_TWO(a, b, #a " " #sign " " #b, asc_a sign asc_b)
#define ASC_NEAR(a, b, most) ASC_TWO(a, b, #a " within " #most " of " #b, ::fabs(double(asc_a) - double(asc_b)) <= (most))
#define ASC_ALMOST(T, a, b) ASC_TWO(a, b, #a " == " #b, ::ascinterp::almostEqual<T>(asc_a, asc_b))

#define EXPECT_TRUE(...) ASC_EXPECT(ASC_HOLDS(#__VA_ARGS__, __VA_ARGS__))
#define EXPECT_FALSE(...) ASC_EXPECT(ASC_HOLDS("not " #__VA_ARGS__, !(__VA_ARGS__)))
#define EXPECT_EQ(a, b) ASC_EXPECT(ASC_ORDER(a, ==, b))
#define EXPECT_NE(a, b) ASC_EXPECT(ASC_ORDER(a, !=, b))
#define EXPECT_LT(a, b) ASC_EXPECT(ASC_ORDER(a, <, b))
#define EXPECT_LE(a, b) ASC_EXPECT(ASC_ORDER(a, <=, b))
#define EXPECT_GT(a, b) ASC_EXPECT(ASC_ORDER(a, >, b))
#define EXPECT_GE(a, b) ASC_EXPECT(ASC_ORDER(a, >=, b))
#define EXPECT_NEAR(a, b, most) ASC_EXPECT(ASC_NEAR(a, b, most))
#define EXPECT_FLOAT_EQ(a, b) ASC_EXPECT(ASC_ALMOST(float, a, b))
#define EXPECT_DOUBLE_EQ(a, b) ASC_EXPECT(ASC_ALMOST(double, a, b))
#define EXPECT_STREQ(a, b) EXPECT_TRUE(::ascinterp::sameText(a, b))
#define EXPECT_STRNE(a, b) EXPECT_FALSE(::ascinterp::sameText(a, b))

#define ASSERT_TRUE(...) ASC_ASSERT(ASC_HOLDS(#__VA_ARGS__, __VA_ARGS__))
#define ASSERT_FALSE(...) ASC_ASSERT(ASC_HOLDS("not " #__VA_ARGS__, !(__VA_ARGS__)))
#define ASSERT_EQ(a, b) ASC_ASSERT(ASC_ORDER(a, ==, b))
#define ASSERT_NE(a, b) ASC_ASSERT(ASC_ORDER(a, !=, b))
#define ASSERT_LT(a, b) ASC_ASSERT(ASC_ORDER(a, <, b))
#define ASSERT_LE(a, b) ASC_ASSERT(ASC_ORDER(a, <=, b))
#define ASSERT_GT(a, b) ASC_ASSERT(ASC_ORDER(a, >, b))
#define ASSERT_GE(a, b) ASC_ASSERT(ASC_ORDER(a, >=, b))
#define ASSERT_NEAR(a, b, most) ASC_ASSERT(ASC_NEAR(a, b, most))
#define ASSERT_FLOAT_EQ(a, b) ASC_ASSERT(ASC_ALMOST(float, a, b))
#define ASSERT_DOUBLE_EQ(a, b) ASC_ASSERT(ASC_ALMOST(double, a, b))
#define ASSERT_STREQ(a, b) ASSERT_TRUE(::ascinterp::sameText(a, b))
#define ASSERT_STRNE(a, b) ASSERT_FALSE(::ascinterp::sameText(a, b))

// An exception that nothing catches fails the test in any case.
#define EXPECT_NO_THROW(...) do { __VA_ARGS__; } while (0)
#define ASSERT_NO_THROW EXPECT_NO_THROW
#define ASSERT_NO_FATAL_FAILURE(...) do { __VA_ARGS__; if (::testing::Test::HasFatalFailure()) return; } while (0)
#define ADD_FAILURE() ASC_END(FAILED, "it reached ADD_FAILURE")
#define FAIL() return ASC_END(FATAL, "it reached FAIL")
#define SUCCEED() ASC_END(PASSED, "")
#define GTEST_SKIP() return ASC_END(SKIPPED, "")
#define SCOPED_TRACE(...)
#define RUN_ALL_TESTS() 0

#undef __FILE__
#define __FILE__ ::ascinterp::inScratchCopy(__builtin_FILE())

int main(int, char** arguments) { return ::ascinterp::runTest(arguments[1]); }
#define main asc_replaced_main
