// Status codes, element types, formats and strings.
#pragma once

// The name, the number and the bits of an element.
#define ASC_DATA_TYPES(X) \
    X(FLOAT, 0, 32) X(FLOAT16, 1, 16) X(INT8, 2, 8) X(INT32, 3, 32) X(UINT8, 4, 8) X(INT16, 6, 16) X(UINT16, 7, 16) \
    X(UINT32, 8, 32) X(INT64, 9, 64) X(UINT64, 10, 64) X(DOUBLE, 11, 64) X(BOOL, 12, 8) X(STRING, 13, 0) \
    X(DUAL_SUB_INT8, 14, 8) X(DUAL_SUB_UINT8, 15, 8) X(COMPLEX64, 16, 64) X(COMPLEX128, 17, 128) X(QINT8, 18, 8) \
    X(QINT16, 19, 16) X(QINT32, 20, 32) X(QUINT8, 21, 8) X(QUINT16, 22, 16) X(RESOURCE, 23, 64) X(STRING_REF, 24, 0) \
    X(DUAL, 25, 40) X(VARIANT, 26, 64) X(BF16, 27, 16) X(UNDEFINED, 28, 0) X(INT4, 29, 4) X(UINT1, 30, 1) \
    X(INT2, 31, 2) X(UINT2, 32, 2) X(COMPLEX32, 33, 32) X(HIFLOAT8, 34, 8) X(FLOAT8_E5M2, 35, 8) \
    X(FLOAT8_E4M3FN, 36, 8) X(FLOAT8_E8M0, 37, 8) X(FLOAT6_E3M2, 38, 6) X(FLOAT6_E2M3, 39, 6) X(FLOAT4_E2M1, 40, 4) \
    X(FLOAT4_E1M2, 41, 4) X(HIFLOAT4, 42, 4) X(MAX, 43, 0)
// In the order of their numbers.
#define ASC_FORMATS(X) \
    X(NCHW) X(NHWC) X(ND) X(NC1HWC0) X(FRACTAL_Z) X(NC1C0HWPAD) X(NHWC1C0) X(FSR_NCHW) X(FRACTAL_DECONV) X(C1HWNC0) \
    X(FRACTAL_DECONV_TRANSPOSE) X(FRACTAL_DECONV_SP_STRIDE_TRANS) X(NC1HWC0_C04) X(FRACTAL_Z_C04) X(CHWN) \
    X(FRACTAL_DECONV_SP_STRIDE8_TRANS) X(HWCN) X(NC1KHKWHWC0) X(BN_WEIGHT) X(FILTER_HWCK) \
    X(HASHTABLE_LOOKUP_LOOKUPS) X(HASHTABLE_LOOKUP_KEYS) X(HASHTABLE_LOOKUP_VALUE) X(HASHTABLE_LOOKUP_OUTPUT) \
    X(HASHTABLE_LOOKUP_HITS) X(C1HWNCoC0) X(MD) X(NDHWC) X(FRACTAL_ZZ) X(FRACTAL_NZ) X(NCDHW) X(DHWCN) X(NDC1HWC0) \
    X(FRACTAL_Z_3D) X(CN) X(NC) X(DHWNC) X(FRACTAL_Z_3D_TRANSPOSE) X(FRACTAL_ZN_LSTM) X(FRACTAL_Z_G) X(RESERVED) \
    X(ALL) X(NULL) X(ND_RNN_BIAS) X(FRACTAL_ZN_RNN) X(NYUV) X(NYUV_A) X(NCL) X(FRACTAL_Z_WINO) X(C1HWC0) \
    X(FRACTAL_NZ_C0_16) X(FRACTAL_NZ_C0_32) X(FRACTAL_NZ_C0_2) X(FRACTAL_NZ_C0_4) X(FRACTAL_NZ_C0_8) X(END)

#define ASC_C_TYPE(name, number, bits) C_DT_##name = number,
#define ASC_C_FORMAT(name) C_FORMAT_##name,
#define ASC_TYPE(name, number, bits) DT_##name = number,
#define ASC_FORMAT(name) FORMAT_##name,
#define VAR_UNUSED __attribute__((unused))
#define ATTRIBUTED_DEPRECATED(replacement)
#define GE_FUNC_VISIBILITY
#define GE_FUNC_HOST_VISIBILITY
#define GE_FUNC_DEV_VISIBILITY

enum C_DataType { ASC_DATA_TYPES(ASC_C_TYPE) };
enum C_Format { ASC_FORMATS(ASC_C_FORMAT) C_FORMAT_MAX = 0xff };
using UINT32 = uint32_t;

namespace ge {
using std::string;
using std::vector;
using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF, PARAM_INVALID = 1343225857;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649, GRAPH_NODE_WITHOUT_CONST_INPUT = 50331648;
constexpr graphStatus GRAPH_NODE_NEED_REPASS = 50331647, GRAPH_INVALID_IR_DEF = 50331646;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644, GRAPH_MEM_OPERATE_FAILED = 50331539;
constexpr graphStatus GRAPH_NULL_PTR = 50331538, GRAPH_MEMCPY_FAILED = 50331537, GRAPH_MEMSET_FAILED = 50331536;
constexpr graphStatus GRAPH_MATH_CAL_FAILED = 50331429, GRAPH_ADD_OVERFLOW = 50331428, GRAPH_MUL_OVERFLOW = 50331427;

constexpr int64_t SHAPE_RANGE_LOWER_LIMIT = 0, UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
extern const std::vector<int64_t> UNKNOWN_SHAPE, UNKNOWN_RANK, DUMMY_SHAPE;
constexpr int32_t kDataTypeSizeBitOffset = 1000;
constexpr uint32_t kBitNumOfOneByte = 8;

enum DataType { ASC_DATA_TYPES(ASC_TYPE) };
enum Format { ASC_FORMATS(ASC_FORMAT) FORMAT_MAX = 0xff };

// Bytes; for a type that is narrower, its bits plus kDataTypeSizeBitOffset; -1 for one with no size.
int GetSizeByDataType(DataType type);
int64_t GetSizeInBytes(int64_t count, DataType type);
const char* GetFormatName(Format format);

// A format's number has the primary format in its first byte, a sub-format in the next two, and then a code for C0.
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xffff; }
inline int32_t GetC0Format(int32_t format) { return format >> 24 & 0xf; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) != 0; }
inline bool HasC0Format(int32_t format) { return GetC0Format(format) != 0; }
inline int64_t GetC0Value(int32_t format) { return HasC0Format(format) ? 1 << (GetC0Format(format) - 1) : -1; }
inline int32_t GetFormatFromSub(int32_t primary, int32_t sub) { return (primary & 0xff) | (sub & 0xffff) << 8; }
inline int32_t GetFormatFromC0(int32_t format, int32_t c0) { return (format & 0xffffff) | (c0 & 0xf) << 24; }
inline int32_t GetFormatFromSubAndC0(int32_t primary, int32_t sub, int32_t c0)
{
    return GetFormatFromC0(GetFormatFromSub(primary, sub), c0);
}

template <typename A, typename B, typename Result> bool AddOverflow(A a, B b, Result& sum)
{
    return __builtin_add_overflow(a, b, &sum);
}
template <typename A, typename B, typename Result> bool MulOverflow(A a, B b, Result& product)
{
    return __builtin_mul_overflow(a, b, &product);
}
template <typename T> struct IntegerChecker {
    template <typename Given> static bool Compat(Given value)
    {
        T converted;
        return !AddOverflow(value, 0, converted);
    }
};

class AscendString {
public:
    AscendString() = default;
    AscendString(const char* text) : text_(text ? text : "") {}
    AscendString(const char* text, size_t length) : text_(text, length) {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    size_t Find(const AscendString& part) const { return text_.find(part.text_); }
    size_t Hash() const { return std::hash<std::string>()(text_); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }
    bool operator>(const AscendString& other) const { return other < *this; }
    bool operator<=(const AscendString& other) const { return !(other < *this); }
    bool operator>=(const AscendString& other) const { return !(*this < other); }

private:
    std::string text_;
};

struct TypeUtils {
    static std::string DataTypeToSerialString(DataType type);
    static DataType SerialStringToDataType(const std::string& name);
    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static Format SerialStringToFormat(const std::string& name);
    static Format DataFormatToFormat(const std::string& name) { return SerialStringToFormat(name); }
    static bool GetDataTypeLength(DataType type, uint32_t& length);
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static DataType AscendStringToDataType(const AscendString& name) { return SerialStringToDataType(name.GetString()); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
    static Format AscendStringToFormat(const AscendString& name) { return SerialStringToFormat(name.GetString()); }
};

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
    graphStatus SetDim(size_t axis, int64_t length);
    std::vector<int64_t> GetDims() const { return dims_; }
    int64_t GetShapeSize() const;  // 0 for a scalar, unlike gert::Shape

private:
    std::vector<int64_t> dims_;
};
}
