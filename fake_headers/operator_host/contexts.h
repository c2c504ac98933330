// What the toolkit passes to an operator's functions. An input that is absent has no index, and each tensor of a list
// has its own; an `ir` index counts the declared ports instead.
#pragma once

namespace gert {
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(uint32_t start = 0, uint32_t count = 0) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    uint32_t start_, count_;
};

// The inputs, or the outputs.
struct Ports {
    Tensor* At(size_t index) const;
    Tensor* At(size_t ir, size_t member) const;
    const AnchorInstanceInfo* Port(size_t ir) const;

    std::vector<Tensor*> tensors;
    std::vector<AnchorInstanceInfo> ports;
};

struct ComputeNodeInfo {
    const char* GetNodeType() const { return type_; }
    const char* GetNodeName() const { return type_; }
    size_t GetIrInputsNum() const { return inputs_.ports.size(); }
    size_t GetIrOutputsNum() const { return outputs_.ports.size(); }
    size_t GetInputsNum() const { return inputs_.tensors.size(); }
    size_t GetOutputsNum() const { return outputs_.tensors.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir) const { return inputs_.Port(ir); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir) const { return outputs_.Port(ir); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs_.At(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs_.At(index); }
    CompileTimeTensorDesc* MutableInputTdInfo(size_t index) const { return inputs_.At(index); }
    CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const { return outputs_.At(index); }
    const RuntimeAttrs* GetAttrs() const { return &attributes_; }

    const char* type_ = "";
    Ports inputs_, outputs_;
    RuntimeAttrs attributes_;
};

struct KernelContext {
    const ComputeNodeInfo* node_;
};

class ExtendedKernelContext : public KernelContext {
public:
    using Desc = CompileTimeTensorDesc;
    const Desc* GetInputDesc(size_t index) const { return Input(index); }
    const Desc* GetRequiredInputDesc(size_t ir) const { return Input(ir, 0); }
    const Desc* GetOptionalInputDesc(size_t ir) const { return Input(ir, 0); }
    const Desc* GetDynamicInputDesc(size_t ir, size_t member) const { return Input(ir, member); }
    const Desc* GetOutputDesc(size_t index) const { return Output(index); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir) const { return node_->GetInputInstanceInfo(ir); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir) const { return node_->GetOutputInstanceInfo(ir); }
    size_t GetComputeNodeInputNum() const { return node_->GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return node_->GetOutputsNum(); }
    const RuntimeAttrs* GetAttrs() const { return node_->GetAttrs(); }
    const ComputeNodeInfo* GetComputeNodeInfo() const { return node_; }
    const char* GetNodeType() const { return node_->GetNodeType(); }
    const char* GetNodeName() const { return node_->GetNodeName(); }
    const char* GetKernelType() const { return GetNodeType(); }
    const char* GetKernelName() const { return GetNodeName(); }

protected:
    Tensor* Input(size_t index) const { return node_->inputs_.At(index); }
    Tensor* Input(size_t ir, size_t member) const { return node_->inputs_.At(ir, member); }
    Tensor* Output(size_t index) const { return node_->outputs_.At(index); }
};

// `Seen` is a StorageShape for tiling, and the origin Shape for InferShape. Each lies at the start of its Tensor.
template <typename Seen> class ShapeContext : public ExtendedKernelContext {
public:
    const Tensor* GetInputTensor(size_t index) const { return Input(index); }
    const Tensor* GetRequiredInputTensor(size_t ir) const { return Input(ir, 0); }
    const Tensor* GetOptionalInputTensor(size_t ir) const { return Input(ir, 0); }
    const Tensor* GetDynamicInputTensor(size_t ir, size_t member) const { return Input(ir, member); }
    const Seen* GetInputShape(size_t index) const { return ShapeOf(Input(index)); }
    const Seen* GetRequiredInputShape(size_t ir) const { return ShapeOf(Input(ir, 0)); }
    const Seen* GetOptionalInputShape(size_t ir) const { return ShapeOf(Input(ir, 0)); }
    const Seen* GetDynamicInputShape(size_t ir, size_t member) const { return ShapeOf(Input(ir, member)); }

protected:
    static Seen* ShapeOf(Tensor* tensor) { return reinterpret_cast<Seen*>(tensor); }
};

struct InferShapeContext : ShapeContext<Shape> {
    Shape* GetOutputShape(size_t index) { return ShapeOf(Output(index)); }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    ge::DataType GetInputDataType(size_t index) const { return TypeOf(Input(index)); }
    ge::DataType GetRequiredInputDataType(size_t ir) const { return TypeOf(Input(ir, 0)); }
    ge::DataType GetOptionalInputDataType(size_t ir) const { return TypeOf(Input(ir, 0)); }
    ge::DataType GetDynamicInputDataType(size_t ir, size_t member) const { return TypeOf(Input(ir, member)); }
    ge::DataType GetOutputDataType(size_t index) const { return TypeOf(Output(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type)
    {
        return Output(index) ? (Output(index)->SetDataType(type), ge::GRAPH_SUCCESS) : ge::GRAPH_FAILED;
    }

private:
    static ge::DataType TypeOf(const Tensor* tensor) { return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED; }
};

// Only graphs of unknown shapes use it, so it is never passed.
struct InferShapeRangeContext : ExtendedKernelContext {
    const Range<Shape>* GetInputShapeRange(size_t) const { return nullptr; }
    const Range<Shape>* GetRequiredInputShapeRange(size_t) const { return nullptr; }
    const Range<Shape>* GetOptionalInputShapeRange(size_t) const { return nullptr; }
    const Range<Shape>* GetDynamicInputShapeRange(size_t, size_t) const { return nullptr; }
    const TensorRange* GetInputTensorRange(size_t) const { return nullptr; }
    const TensorRange* GetRequiredInputTensorRange(size_t) const { return nullptr; }
    const TensorRange* GetOptionalInputTensorRange(size_t) const { return nullptr; }
    const TensorRange* GetDynamicInputTensorRange(size_t, size_t) const { return nullptr; }
    Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

// Only a graph's engine passes these, to functions that a tiling's source may define beside its own.
struct OpCheckContext : ShapeContext<StorageShape> {
    const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(Output(index)); }
};
struct ExeResGenerationContext;
struct OpExecuteContext;

struct TilingParseContext : ExtendedKernelContext {
    const char* GetCompiledJson() const { return "{}"; }
    template <typename T> T* GetCompiledInfo() { return static_cast<T*>(info_); }
    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }

    void* info_;
    fe::PlatFormInfos* platform_;
};

class TilingData {
public:
    void Init(size_t capacity, void* data) { capacity_ = capacity, size_ = 0, data_ = data; }
    static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity);
    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return data_; }
    const void* GetData() const { return data_; }
    void* Expand(size_t bytes);
    template <typename T> ge::graphStatus Append(const T& value) { return Append(&value, 1); }
    template <typename T> ge::graphStatus Append(const T* values, size_t count)
    {
        void* end = Expand(count * sizeof(T));
        return end ? (memcpy(end, values, count * sizeof(T)), ge::GRAPH_SUCCESS) : ge::GRAPH_FAILED;
    }
    ge::graphStatus AppendConvertedAttrVal(const RuntimeAttrs* attrs, size_t index, AttrDataType from, AttrDataType to);
    template <typename T> TilingData& operator<<(const T& value) { return Append(value), *this; }

private:
    size_t capacity_, size_;
    void* data_;
};

struct Dim3 {
    Dim3(uint32_t x, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
    uint32_t x, y, z;
};

#define ASC_SETTING(Name, Type, member) \
    ge::graphStatus Set##Name(Type value) { return member = value, ge::GRAPH_SUCCESS; } \
    Type Get##Name() const { return member; }
// Every tensor of ours is contiguous.
#define ASC_NO_VIEW(Port) \
    bool Port##IsView(size_t, size_t = 0) const { return false; } \
    const Stride* Get##Port##Stride(size_t, size_t = 0) const { return nullptr; } \
    int64_t Get##Port##Offset(size_t, size_t = 0) const { return -1; }

struct TilingContext : ShapeContext<StorageShape> {
    const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(Output(index)); }
    const void* GetCompileInfo() const { return info_; }
    template <typename T> const T* GetCompileInfo() const { return static_cast<const T*>(info_); }
    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
    int32_t GetDeterministic() const { return deterministic_; }
    int32_t GetDeterministicLevel() const { return deterministic_; }
    ASC_NO_VIEW(Input)
    ASC_NO_VIEW(RequiredInput)
    ASC_NO_VIEW(OptionalInput)
    ASC_NO_VIEW(DynamicInput)
    ASC_NO_VIEW(Output)

    ASC_SETTING(TilingKey, uint64_t, key_)
    ASC_SETTING(BlockDim, uint32_t, blocks_)
    ASC_SETTING(SimdNumBlocks, uint32_t, blocks_)
    ASC_SETTING(AicpuBlockDim, uint32_t, cpuBlocks_)
    ASC_SETTING(AicpuNumBlocks, uint32_t, cpuBlocks_)
    ASC_SETTING(ScheduleMode, uint32_t, scheduleMode_)
    ASC_SETTING(TilingCond, int32_t, condition_)
    ASC_SETTING(LocalMemorySize, uint32_t, localMemory_)
    ASC_SETTING(DynUBufSize, uint32_t, localMemory_)
    ge::graphStatus SetNeedAtomic(bool clears) { return clears_ = clears, ge::GRAPH_SUCCESS; }
    bool NeedAtomic() const { return clears_; }
    ge::graphStatus SetSimtGridDim(const Dim3& grid) { return grid_ = grid, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetSimtBlockDim(const Dim3& threads) { return threads_ = threads, ge::GRAPH_SUCCESS; }
    const Dim3* GetSimtGridDim() const { return &grid_; }
    const Dim3* GetSimtBlockDim() const { return &threads_; }

    TilingData* GetRawTilingData() { return &data_; }
    template <typename T> T* GetTilingData()
    {
        return sizeof(T) > data_.GetCapacity() ? nullptr : (data_.SetDataSize(sizeof(T)), (T*)data_.GetData());
    }
    size_t* GetWorkspaceSizes(size_t count)
    {
        return workspaces_ && workspaces_->SetSize(count) == ge::GRAPH_SUCCESS ? workspaces_->MutableData() : nullptr;
    }
    size_t GetWorkspaceNum() const { return workspaces_ ? workspaces_->GetSize() : 0; }

    const void* info_ = nullptr;
    fe::PlatFormInfos* platform_ = nullptr;
    TilingData data_ = {};
    uint64_t key_ = 0;
    uint32_t blocks_ = 0, cpuBlocks_ = 0, scheduleMode_ = 0, localMemory_ = 0;
    int32_t condition_ = 0, deterministic_ = 0;
    bool clears_ = false;
    Dim3 grid_ = {0, 0, 0}, threads_ = {0, 0, 0};
    TypedContinuousVector<size_t>* workspaces_ = nullptr;
};
}
