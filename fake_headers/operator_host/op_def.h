// OpDef: an operator's ports, attributes and chips.
#pragma once
#include <deque>

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT, MAX };
enum class DependScope : uint32_t { ALL, TILING, INVALID_SCOPE };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE, INVALID_TYPE };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };
enum class HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };

struct ScalarVar {
    ScalarVar() = default;
    template <typename T> ScalarVar(ScalarType, T value) : value_(value) {}
    double value_ = 0;
};

struct OpParamDef {
    using Self = OpParamDef;
    Self& ParamType(Option kind) { return kind_ = kind, *this; }
    Self& DataType(const std::vector<ge::DataType>& types);
    Self& Format(const std::vector<ge::Format>& formats);
    // Each entry of a list goes with every entry of the other ports.
    Self& DataTypeList(const std::vector<ge::DataType>& types) { return DataType(types), anyType_ = true, *this; }
    Self& FormatList(const std::vector<ge::Format>& formats) { return Format(formats), anyFormat_ = true, *this; }
    Self& ValueDepend(Option need, DependScope = DependScope::ALL) { return needsValues_ = need != IGNORE, *this; }
    Self& Follow(const char* port, FollowType what = FollowType::ALL) { return followed_ = port, follows_ = what, *this; }
    Self& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
    Self& InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>(1, value)); }
    Self& InitValue(const std::vector<ScalarVar>& values);
    Self& OutputShapeDependOnCompute() { return hasComputedShape_ = true, *this; }

    Self& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    Self& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
    Self& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
    ASC_IGNORED(Self, IgnoreContiguous)
    ASC_IGNORED(Self, AutoContiguous)
    ASC_IGNORED(Self, Scalar)
    ASC_IGNORED(Self, ScalarList)
    ASC_IGNORED(Self, To)
    ASC_IGNORED(Self, Version)
    ASC_IGNORED(Self, Comment)

    std::string name_, followed_;
    Option kind_ = IGNORE;  // until it is stated
    FollowType follows_ = FollowType::INVALID_TYPE;
    std::vector<ge::DataType> types_;
    std::vector<ge::Format> formats_;
    std::vector<ScalarVar> initial_;
    bool anyType_ = false, anyFormat_ = false, needsValues_ = false, hasComputedShape_ = false;
};

#define ASC_ATTRIBUTE(Name, Type, word) \
    OpAttrDef& Name() { return kind = word, *this; } \
    OpAttrDef& Name(Type value) { return json = ascinterp::json(value), Name(); }

struct OpAttrDef : ascinterp::Attribute {
    OpAttrDef& AttrType(Option need) { return isRequired = need == REQUIRED, *this; }
    ASC_ATTRIBUTE(Bool, bool, "bool")
    ASC_ATTRIBUTE(Int, int64_t, "int")
    ASC_ATTRIBUTE(Float, float, "float")
    ASC_ATTRIBUTE(String, const char*, "string")
    ASC_ATTRIBUTE(ListBool, std::vector<bool>, "list bool")
    ASC_ATTRIBUTE(ListInt, std::vector<int64_t>, "list int")
    ASC_ATTRIBUTE(ListFloat, std::vector<float>, "list float")
    ASC_ATTRIBUTE(ListListInt, std::vector<std::vector<int64_t>>, "list list int")
    ASC_IGNORED(OpAttrDef, Version)
    ASC_IGNORED(OpAttrDef, Comment)
    ge::AscendString GetName() const { return name.c_str(); }
    bool IsRequired() const { return isRequired; }
};

// An operator declares its ports, and a chip's configuration may say more about them.
struct PortOwner {
    PortOwner();
    ~PortOwner();
    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);

    std::deque<OpParamDef> inputs_, outputs_;
};

struct OpAICoreConfig : PortOwner {
    using Self = OpAICoreConfig;
    OpAICoreConfig(const char* soc = nullptr) {}
    ASC_IGNORED(Self, DynamicCompileStaticFlag)
    ASC_IGNORED(Self, DynamicFormatFlag)
    ASC_IGNORED(Self, DynamicRankSupportFlag)
    ASC_IGNORED(Self, DynamicShapeSupportFlag)
    ASC_IGNORED(Self, NeedCheckSupportFlag)
    ASC_IGNORED(Self, PrecisionReduceFlag)
    ASC_IGNORED(Self, ExtendCfgInfo)
};

struct OpAICoreDef {
    using Self = OpAICoreDef;
    Self& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) { return tiling_ = function, *this; }
    auto& GetTiling() { return tiling_; }
    Self& AddConfig(const char* soc, const OpAICoreConfig& config = {});
    optiling::OP_CHECK_FUNC GetCheckSupport() const { return nullptr; }
    optiling::OP_CHECK_FUNC GetOpSelectFormat() const { return nullptr; }
    ASC_IGNORED(Self, SetCheckSupport)
    ASC_IGNORED(Self, SetOpSelectFormat)
    ASC_IGNORED(Self, SetOpSupportInfo)
    ASC_IGNORED(Self, SetOpSpecInfo)
    ASC_IGNORED(Self, SetParamGeneralize)
    ASC_IGNORED(Self, LaunchWithZeroEleOutputTensors)

    std::string type_;
    gert::OpImplRegisterV2::TilingKernelFunc tiling_ = nullptr;
};

struct OpAICPUDef {
    using Self = OpAICPUDef;
    ASC_IGNORED(Self, Engine)
    ASC_IGNORED(Self, FlagPartial)
    ASC_IGNORED(Self, ComputeCost)
    ASC_IGNORED(Self, FlagAsync)
    ASC_IGNORED(Self, OpKernelLib)
    ASC_IGNORED(Self, KernelSo)
    ASC_IGNORED(Self, FunctionName)
    ASC_IGNORED(Self, UserDefined)
    ASC_IGNORED(Self, ExtendCfgInfo)
};
using OpHostCPUDef = OpAICPUDef;

struct OpMC2Def {
    OpMC2Def& HcclGroup(const char*) { return *this; }
    OpMC2Def& HcclGroup(std::initializer_list<const char*>) { return *this; }
    OpMC2Def& HcclGroup(const std::vector<const char*>&) { return *this; }
    ASC_IGNORED(OpMC2Def, HcclServerType)
};

class OpDef : public PortOwner {
    using Functions = gert::OpImplRegisterV2;

public:
    explicit OpDef(const char* type);
    ~OpDef();
    OpAttrDef& Attr(const char* name);
    OpDef& SetInferShape(Functions::InferShapeKernelFunc function) { return inferShape_ = function, *this; }
    OpDef& SetInferDataType(Functions::InferDataTypeKernelFunc function) { return inferType_ = function, *this; }
    OpDef& SetInferShapeRange(Functions::InferShapeRangeKernelFunc function) { return inferRange_ = function, *this; }
    auto& GetInferShape() { return inferShape_; }
    auto& GetInferDataType() { return inferType_; }
    auto& GetInferShapeRange() { return inferRange_; }
    OpAICoreDef& AICore() { return core_; }
    OpAICPUDef& AICPU() { return cpu_; }
    OpHostCPUDef& HostCPU() { return cpu_; }
    OpMC2Def& MC2() { return collective_; }
    ASC_IGNORED(OpDef, Comment)
    ASC_IGNORED(OpDef, FormatMatchMode)
    ASC_IGNORED(OpDef, EnableFallBack)

    std::deque<OpAttrDef> attributes_;

private:
    Functions::InferShapeKernelFunc inferShape_ = nullptr;
    Functions::InferDataTypeKernelFunc inferType_ = nullptr;
    Functions::InferShapeRangeKernelFunc inferRange_ = nullptr;
    OpAICoreDef core_;
    OpAICPUDef cpu_;
    OpMC2Def collective_;
};
}

namespace ascinterp {
// Definitions are made only once main() runs, since they may read the globals of any source.
bool define(const char* type, ops::OpDef* (*make)(const char*));
bool configure(const char* type, const char* soc, ops::OpAICoreConfig (*make)());
}

#define OP_ADD(Type, ...) \
    static bool ascDefined##Type = ascinterp::define(#Type, [](const char* name) -> ::ops::OpDef* { \
        return new Type(name); \
    })
#define REGISTER_OP_AICORE_CONFIG(type, soc, make) \
    static bool ASC_JOIN(ascConfigured, __COUNTER__) = ascinterp::configure(#type, #soc, make)
