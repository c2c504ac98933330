// IMPL_OP and its kin, which give an operator its functions. Several statements may add to one operator.
#pragma once

namespace ops {
class OpDef;
}

namespace ascinterp {
template <typename Context> using Function = uint32_t (*)(Context*);

struct Registered {
    ops::OpDef* definition = nullptr;
    Function<gert::InferShapeContext> inferShape = nullptr;
    Function<gert::InferDataTypeContext> inferType = nullptr;
    Function<gert::TilingContext> tiling = nullptr;
    Function<gert::TilingParseContext> parse = nullptr;
    void* (*newCompileInfo)() = nullptr;
    std::vector<int64_t> valuesRead;  // the inputs whose elements host code needs
    std::vector<Attribute> privateAttributes;
};
Registered& registered(const char* type);
}

// For a call that bears only on graphs or on the build.
#define ASC_IGNORED(Self, Name) \
    template <typename... Arguments> Self& Name(const Arguments&...) { return *this; }

namespace gert {
enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
    using Self = OpImplRegisterV2;
    using Indices = std::initializer_list<int32_t>;

public:
    using InferShapeKernelFunc = ascinterp::Function<InferShapeContext>;
    using InferShapeRangeKernelFunc = ascinterp::Function<InferShapeRangeContext>;
    using InferDataTypeKernelFunc = ascinterp::Function<InferDataTypeContext>;
    using TilingKernelFunc = ascinterp::Function<TilingContext>;
    using TilingParseFunc = ascinterp::Function<TilingParseContext>;
    using KernelFunc = ascinterp::Function<KernelContext>;

    explicit OpImplRegisterV2(const char* type) : entry_(&ascinterp::registered(type)) {}
    Self& InferShape(InferShapeKernelFunc function) { return entry_->inferShape = function, *this; }
    Self& InferDataType(InferDataTypeKernelFunc function) { return entry_->inferType = function, *this; }
    Self& InferOutDataTypeSameWithFirstInput();
    Self& Tiling(TilingKernelFunc function, size_t mostBytes = 0) { return entry_->tiling = function, *this; }
    template <typename Info> Self& TilingParse(TilingParseFunc function)
    {
        entry_->newCompileInfo = []() -> void* { return new Info(); };
        return entry_->parse = function, *this;
    }
    template <typename Info> Self& TilingParse(KernelFunc function)
    {
        return TilingParse<Info>(reinterpret_cast<TilingParseFunc>(function));
    }
    Self& InputsDataDependency(Indices inputs);
    Self& TilingInputsDataDependency(Indices inputs, std::initializer_list<TilingPlacement> = {})
    {
        return InputsDataDependency(inputs);
    }
    Self& PrivateAttr(const char* name) { return Private(name, "int", "null"); }
    Self& PrivateAttr(const char* name, bool value) { return Private(name, "bool", ascinterp::json(value)); }
    Self& PrivateAttr(const char* name, int64_t value) { return Private(name, "int", ascinterp::json(value)); }
    Self& PrivateAttr(const char* name, float value) { return Private(name, "float", ascinterp::json(value)); }
    Self& PrivateAttr(const char* name, const char* value) { return Private(name, "string", ascinterp::json(value)); }
    Self& PrivateAttr(const char* name, const std::vector<int64_t>& values)
    {
        return Private(name, "list int", ascinterp::json(values));
    }
    Self& PrivateAttr(const char* name, const std::vector<float>& values)
    {
        return Private(name, "list float", ascinterp::json(values));
    }

    Self& InferShapeRange(InferShapeRangeKernelFunc) { return *this; }
    Self& HostInputs(Indices) { return *this; }
    Self& NullableOutputs(Indices) { return *this; }
    Self& OutputShapeDependOnCompute(Indices) { return *this; }
    ASC_IGNORED(Self, GenSimplifiedKey)
    ASC_IGNORED(Self, OpExecuteFunc)
    ASC_IGNORED(Self, Op2StageExecuteFuncs)
    ASC_IGNORED(Self, InferFormat)
    ASC_IGNORED(Self, CalcOpParam)
    ASC_IGNORED(Self, GenerateTask)
    ASC_IGNORED(Self, CheckSupport)
    ASC_IGNORED(Self, OpSelectFormat)
    ASC_IGNORED(Self, ExceptionDumpParseFunc)

private:
    Self& Private(const char* name, const char* kind, const std::string& json);
    ascinterp::Registered* entry_;
};
}

#define ASC_JOIN_NOW(first, second) first##second
#define ASC_JOIN(first, second) ASC_JOIN_NOW(first, second)
#define IMPL_OP(type) static gert::OpImplRegisterV2 ASC_JOIN(ascRegistered, __COUNTER__) = gert::OpImplRegisterV2(#type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_DEFAULT() IMPL_OP(DefaultImpl)
#define DEVICE_IMPL_OP_OPTILING(type) IMPL_OP(type##OnDevice)
