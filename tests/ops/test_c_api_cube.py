"""The C API's cube calls on dav-3510 against NumPy, on pointers that are made from numbers as the Tensor API's are."""

import ml_dtypes
import numpy as np
import pytest

import ascinterp

M, N, K = 16, 32, 64
KERNELS = """
#include "c_api/asc_simd.h"
constexpr uint16_t M = 16, N = 32, K = 64;
#define L1(T, at) (__cbuf__ T*)(at)
#define L0C (__cc__ float*)1024
#define NO_LATER_STAGE 0, 0, false, 0, false, false, false

// A is [M, K] and B is [N, K].
template <typename T>
__aicore__ void Load(GM_ADDR a, GM_ADDR b)
{
    constexpr uint32_t row = K * sizeof(T);
    asc_set_gm2l1_nz_para(uint64_t(M) << 32 | 1 << 16 | 1);
    asc_copy_gm2l1_nd2nz(L1(T, 0), (__gm__ T*)a, row, 0, M, K, 0, false);
    asc_set_gm2l1_nz_para(uint64_t(N) << 32 | 1 << 16 | 1);
    asc_copy_gm2l1_nd2nz_sync(L1(T, 8192), (__gm__ T*)b, row, 0, N, K, 0, false);
    asc_copy_l12l0a((__ca__ T*)1024, L1(T, 0), 0, 0, 1, row / 32, 1, 1);
    asc_copy_l12l0b_sync((__cb__ T*)0, L1(T, 8192), 0, 0, 2, row / 32, 2, 2);
}

template <typename T>
__aicore__ void Product(GM_ADDR a, GM_ADDR b)
{
    Load<T>(a, b);
    asc_mmad_sync(L0C, (__ca__ T*)1024, (__cb__ T*)0, M, K, N, 0, true, false, true);
}

template <typename T>
__aicore__ void Store(__gm__ T* c, uint64_t mode = NoQuant)
{
    asc_set_l0c2gm_nz2nd(1, 0, 0);
    asc_copy_l0c2gm(c, L0C, N, M, N, M, 0, 0, 0, mode, 0, false, true, NO_LATER_STAGE, false);
}

__global__ __cube__ void with_bias(GM_ADDR a, GM_ADDR b, __gm__ bfloat16_t* bias, __gm__ float* c, uint64_t at)
{
    asc_copy_gm2l1_align(L1(bfloat16_t, 16384), bias, 2, 32, 0, 0, true, 0, 64, 32);
    Load<half>(a, b);
    asc_copy_l12bt_sync(256, L1(bfloat16_t, 16384), 0, 1, 2, 0, 0);
    asc_mmad_sync((__cc__ float*)(at << 32 | 1024), (__ca__ half*)1024, (__cb__ half*)0, M, K, N, 0, true, true, false);
    Store(c);
}

__global__ __cube__ void by_columns(GM_ADDR a, GM_ADDR b, __gm__ float* c, uint64_t stride)
{
    Product<half>(a, b);
    asc_set_l0c2gm_nz2nd(1, 0, 0);
    asc_set_l0c2gm_channel_para(stride << 48);
    asc_copy_l0c2gm(c, L0C, N, M, M, M, 0, 0, 0, 0, 0, false, false, NO_LATER_STAGE, true);
}

__global__ __cube__ void scaled_columns(GM_ADDR a, GM_ADDR b, GM_ADDR scales, __gm__ float* c)
{
    asc_copy_gm2l1(L1(void, 16384), scales, 1, N * 8 / 32, 0, 0, 0);
    Product<half>(a, b);
    asc_copy_l12fb((__fbuf__ void*)0, L1(void, 16384), 1, N * 8 / 64, 0, 0);
    asc_sync();
    Store(c, VQF322F32_PRE);
}

__global__ __cube__ void eight_bits(GM_ADDR a, GM_ADDR b, __gm__ float* c, int isHiFloat)
{
    asc_enable_hif8();
    if (!isHiFloat) asc_enable_fp8();
    Product<fp8_e4m3fn_t>(a, b);
    Store(c);
}

__global__ __cube__ void block_scaled(GM_ADDR a, GM_ADDR b, GM_ADDR scalesOfA, __gm__ float* c, uint64_t at)
{
    asc_fill_value_config twos;
    twos.repeat = 2;
    twos.blk_num = 1;
    asc_fill_l1(L1(uint16_t, 16384 + 32), 0x8080'8080u, twos);
    asc_copy_gm2l1(L1(void, 16384), scalesOfA, 1, 1, 0, 0, 0);
    Load<fp8_e4m3fn_t>(a, b);
    asc_copy_l12l0a_mx(at, L1(fp8_e8m0_t, 16384), 0, 0, 1, 1, 1, 1);
    asc_copy_l12l0b_mx_sync(0, L1(fp8_e8m0_t, 16384), 1, 0, 2, 1, 1, 1);
    asc_mmad_mx_sync(L0C, (__ca__ fp8_e4m3fn_t*)1024, (__cb__ fp8_e4m3fn_t*)0, M, K, N, 0, true, false, true);
    Store(c);
}

// Each vector core gets half the rows, or else the second gets them all, by way of L1.
__global__ __mix__(1, 2) void to_ub(GM_ADDR a, GM_ADDR b, __gm__ float* c, int splits)
{
    const auto rows = (__ubuf__ float*)0;
    if ASC_IS_AIC {
        Product<half>(a, b);
        asc_set_l0c2gm_nz2nd(1, 0, 0);
        if (splits) {
            asc_copy_l0c2ub(rows, L0C, N, M, N, M, 1, false, 0, 0, 0, 0, false, true, NO_LATER_STAGE, false);
        } else {
            asc_copy_l0c2l1_sync(L1(float, 0), L0C, N, M, N, M, 0, 0, 0, 0, false, true, 0, 0, false, 0, 0, false);
            asc_copy_l12ub_sync(rows, L1(float, 0), true, 1, M * N / 8, 0, 0);
        }
        asc_sync_block_arrive(PIPE_FIX, 0);
    } else {
        asc_sync_block_wait(PIPE_MTE3, 0);
        if (splits) asc_copy_ub2gm(c + asc_get_sub_block_id() * M * N / 2, rows, M * N * 2);
        else if (asc_get_sub_block_id() == 1) asc_copy_ub2gm(c, rows, M * N * 4);
    }
}

// A 2 x 2 filter on a 4 x 4 map of 16 channels, with a margin of ones on the left and on top.
__global__ __cube__ void convolve(GM_ADDR map, GM_ADDR b, __gm__ float* c, uint16_t width)
{
    Load<half>(b, b);
    asc_copy_gm2l1_sync(L1(void, 16384), map, 1, 16, 0, 0, 0);
    asc_l13d_fmatrix_config image;
    image.l1_height = 4;
    image.l1_width = width;
    image.padding_left_size = image.padding_top_size = 1;
    asc_set_l13d_fmatrix(image);
    asc_set_l13d_padding(half(1));
    asc_load3d_v2_config repeats;
    repeats.config |= 1ul << 32;
    asc_set_l13d_rpt(repeats);
    asc_copy_l12l0a_sync((__ca__ half*)0, L1(half, 16384), K, M, 0, 0, 1, 1, 2, 2, 1, 1, 0, 0, 0, 0, 16);
    asc_mmad_sync(L0C, (__ca__ half*)0, (__cb__ half*)0, M, K, N, 0, true, false, true);
    Store(c);
}
"""
RNG = np.random.default_rng(0)
A, B = (RNG.integers(-3, 4, (rows, K)).astype(np.float16) for rows in (M, N))
PRODUCT = A.astype(np.float32) @ B.T.astype(np.float32)
FP8 = A.astype(ml_dtypes.float8_e4m3fn), B.astype(ml_dtypes.float8_e4m3fn)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("cube") / "kernels.asc"
    path.write_text(KERNELS)
    return ascinterp.load(path)


def result(program, kernel, *inputs, last=()):
    c = np.zeros((M, N), np.float32)
    assert program.launch(kernel, *inputs, c, *last).findings == []
    return c


def rules(program, kernel, *inputs, last):
    findings = program.launch(kernel, *inputs, np.zeros((M, N), np.float32), last, check=False).findings
    return [each.rule for each in findings]


def test_the_upper_half_of_the_result_pointer_finds_the_bias(program):
    bias = np.arange(64).astype(ml_dtypes.bfloat16)
    used = np.r_[0:16, 32:48]
    np.testing.assert_array_equal(result(program, "with_bias", A, B, bias, last=[256]), PRODUCT + used)
    assert rules(program, "with_bias", A, B, bias, last=0) == ["uninitialized"]


def test_a_result_by_columns(program):
    np.testing.assert_array_equal(result(program, "by_columns", A, B, last=[1]).reshape(N, M), PRODUCT.T)
    assert rules(program, "by_columns", A, B, last=0) == ["bad-argument"]


def test_a_table_of_scales_is_at_the_start_unless_it_is_placed(program):
    scales = np.arange(1, N + 1, dtype=np.float32)
    words = scales.view(np.uint32).astype(np.uint64)
    np.testing.assert_array_equal(result(program, "scaled_columns", A, B, words), PRODUCT * scales)


def test_a_mode_bit_chooses_the_meaning_of_eight_bits(program):
    np.testing.assert_array_equal(result(program, "eight_bits", *FP8, last=[0]), PRODUCT)
    ones = np.full((N, K), 0b0000_1000, np.uint8)  # as hifloat8
    assert (result(program, "eight_bits", ones, ones, last=[1]) == K).all()


def test_block_scales(program):
    exponents = RNG.integers(125, 130, (M, K // 32)).astype(np.uint8)
    expected = (A * (2.0 ** (exponents - 127.0)).repeat(32, axis=1)) @ (2.0 * B.T)
    np.testing.assert_array_equal(result(program, "block_scaled", *FP8, exponents, last=[1024 // 16]), expected)
    assert rules(program, "block_scaled", *FP8, exponents, last=1024) == ["uninitialized"]


@pytest.mark.parametrize("splits", [0, 1])
def test_a_result_for_the_vector_cores(program, splits):
    np.testing.assert_array_equal(result(program, "to_ub", A, B, last=[splits]), PRODUCT)


def test_a_convolution(program):
    image = RNG.integers(-3, 4, (4, 4, 16)).astype(np.float16)
    padded = np.pad(image, ((1, 0), (1, 0), (0, 0)), constant_values=1)
    windows = np.array([padded[y : y + 2, x : x + 2].ravel() for y in range(4) for x in range(4)], np.float32)
    np.testing.assert_array_equal(result(program, "convolve", image, B, last=[4]), windows @ B.T)
    assert rules(program, "convolve", image, B, last=3) == ["unsupported"]
