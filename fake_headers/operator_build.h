// What an operator's build gives its kernel: tiling data and keys, template keys and element type codes.
// ascinterp/operators/ adds the parts that depend on the operator.
#pragma once

// A launch that has a key makes this a constant.
ASC_OP("language.TilingKey") __aicore__ uint64_t __asc_tiling_key();
#define TILING_KEY_IS(key) (__asc_tiling_key() == (key))
template <typename... Keys>
__aicore__ constexpr bool __asc_is_among(uint64_t key, Keys... keys) { return ((key == keys) || ...); }
#define TILING_KEY_LIST(...) __asc_is_among(__asc_tiling_key(), __VA_ARGS__)

#define REGISTER_TILING_DEFAULT(...) using __asc_tiling = __VA_ARGS__;
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define __tiling_data_ptr__
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(__asc_tiling, name, address)
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) Type name = *(__gm__ Type*)(address);
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address) \
    GET_TILING_DATA_WITH_STRUCT(Type, name##Copy, address) Type* name = &name##Copy;
#define GET_TILING_DATA_MEMBER(Type, member, name, address) auto name = ((__gm__ Type*)(address))->member;
#define COPY_TILING_WITH_STRUCT(Type, source, name) const Type* name = &(source);
#define COPY_TILING_WITH_ARRAY(Type, count, source, name) const Type(*name)[count] = (const Type(*)[count])&(source);

// Kept as text, with the user's macros expanded, for operators/template_keys.py to read.
#define ASC_TEXT(...) #__VA_ARGS__
#define ASC_KEEP_AS(role, number, ...) static const char* __asc_##role##_##number = ASC_TEXT(__VA_ARGS__);
#define ASC_KEEP(role, number, ...) ASC_KEEP_AS(role, number, __VA_ARGS__)
#define ASCENDC_TPL_ARGS_DECL(...) ASC_KEEP(declared, __COUNTER__, __VA_ARGS__)
#define ASCENDC_TPL_SEL(...) ASC_KEEP(selected, __COUNTER__, __VA_ARGS__)

#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_STRING 13
#define DT_DUAL_SUB_INT8 14
#define DT_DUAL_SUB_UINT8 15
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_QINT8 18
#define DT_QINT16 19
#define DT_QINT32 20
#define DT_QUINT8 21
#define DT_QUINT16 22
#define DT_RESOURCE 23
#define DT_STRING_REF 24
#define DT_DUAL 25
#define DT_VARIANT 26
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_UINT1 30
#define DT_INT2 31
#define DT_UINT2 32
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT6_E3M2 38
#define DT_FLOAT6_E2M3 39
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
#define DT_MAX 42

#define ASC_CODE(name) C_DT_##name = DT_##name
enum C_DataType {
    ASC_CODE(FLOAT), ASC_CODE(FLOAT16), ASC_CODE(INT8), ASC_CODE(INT32), ASC_CODE(UINT8), ASC_CODE(INT16),
    ASC_CODE(UINT16), ASC_CODE(UINT32), ASC_CODE(INT64), ASC_CODE(UINT64), ASC_CODE(DOUBLE), ASC_CODE(BOOL),
    ASC_CODE(COMPLEX64), ASC_CODE(BF16), ASC_CODE(UNDEFINED), ASC_CODE(INT4), ASC_CODE(COMPLEX32), ASC_CODE(HIFLOAT8),
    ASC_CODE(FLOAT8_E5M2), ASC_CODE(FLOAT8_E4M3FN), ASC_CODE(FLOAT8_E8M0), ASC_CODE(FLOAT4_E2M1), ASC_CODE(FLOAT4_E1M2)
};
#undef ASC_CODE
enum C_Format { C_FORMAT_NCHW, C_FORMAT_NHWC, C_FORMAT_ND, C_FORMAT_NC1HWC0, C_FORMAT_FRACTAL_NZ = 29 };

#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_NC1C0HWPAD 5
#define FORMAT_NHWC1C0 6
#define FORMAT_C1HWNC0 9
#define FORMAT_NC1HWC0_C04 12
#define FORMAT_FRACTAL_Z_C04 13
#define FORMAT_CHWN 14
#define FORMAT_HWCN 16
#define FORMAT_C1HWNCoC0 25
#define FORMAT_MD 26
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_ZZ 28
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_DHWCN 31
#define FORMAT_NDC1HWC0 32
#define FORMAT_FRACTAL_Z_3D 33
#define FORMAT_CN 34
#define FORMAT_NC 35
#define FORMAT_DHWNC 36
#define FORMAT_FRACTAL_Z_3D_TRANSPOSE 37
#define FORMAT_FRACTAL_ZN_LSTM 38
#define FORMAT_FRACTAL_Z_G 39
#define FORMAT_RESERVED 40
#define FORMAT_ALL 41
#define FORMAT_NULL 42
#define FORMAT_ND_RNN_BIAS 43
#define FORMAT_FRACTAL_ZN_RNN 44
#define FORMAT_NCL 47
#define FORMAT_MAX 255
