// The host's side of a template kernel: it packs the arguments into a tiling key.
#pragma once

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

constexpr uint64_t INVALID_TILING_KEY = ~uint64_t(0);

namespace ascinterp {
struct KeyField {
    const char* name;
    int bits;
    std::vector<uint64_t> listed;  // of a number, which is stored as its place here; else empty
};
uint64_t packKey(const std::vector<KeyField>& fields, std::initializer_list<uint64_t> values, const char* file, int line);
}

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ascinterp::KeyField{#name, bits, {__VA_ARGS__}}
#define ASCENDC_TPL_BOOL_DECL(name, ...) ascinterp::KeyField{#name, 1}
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ascinterp::KeyField{#name, 8}
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_ARGS_DECL(type, ...) static std::vector<ascinterp::KeyField> g_tilingDeclareParams{__VA_ARGS__}
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) ascinterp::packKey(g_tilingDeclareParams, {__VA_ARGS__}, __FILE__, __LINE__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
