#include "gtest/gtest.h"
#include "tikicpulib.h"
#include "../../../op_kernel/leaky.cpp"

TEST(LeakyKernel, halves_what_is_negative)
{
    constexpr uint32_t total = 1500;
    auto* x = (float*)AscendC::GmAlloc(total * sizeof(float));
    auto* y = (float*)AscendC::GmAlloc(total * sizeof(float));
    auto* plan = (LeakyTilingData*)AscendC::GmAlloc(sizeof(LeakyTilingData));
    for (uint32_t i = 0; i < total; ++i) {
        x[i] = i - 1000.0f;
    }
    *plan = {total, LEAKY_TILE, 0.5f};

    ICPU_SET_TILING_KEY(0);
    ICPU_RUN_KF(leaky, 2, (uint8_t*)x, (uint8_t*)y, nullptr, (uint8_t*)plan);

    EXPECT_FLOAT_EQ(y[0], -500.0f);
    EXPECT_FLOAT_EQ(y[total - 1], 499.0f);
    AscendC::GmFree(x);
    AscendC::GmFree(y);
    AscendC::GmFree(plan);
}
