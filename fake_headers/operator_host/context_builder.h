// A context that one tiling makes in order to call another operator's. Its parts last until the program ends.
#pragma once

namespace gert {
template <typename Context> struct ContextHolder {
    Context* GetContext() { return context_; }
    Context* context_ = nullptr;
};

class OpTilingContextBuilder {
    using Self = OpTilingContextBuilder;

public:
    Self& OpName(const ge::AscendString&) { return *this; }
    Self& OpType(const ge::AscendString& type) { return node_->type_ = strdup(type.GetString()), *this; }
    Self& IONum(size_t inputs, size_t outputs)
    {
        return IOInstanceNum(std::vector<uint32_t>(inputs, 1), std::vector<uint32_t>(outputs, 1));
    }
    Self& IOInstanceNum(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs)
    {
        return Count(node_->inputs_, inputs), Count(node_->outputs_, outputs), *this;
    }
    Self& InputTensors(const std::vector<Tensor*>& tensors) { return node_->inputs_.tensors = tensors, *this; }
    Self& OutputTensors(const std::vector<Tensor*>& tensors) { return node_->outputs_.tensors = tensors, *this; }

    Self& AppendAttr(bool value) { return Append(new bool(value)); }
    Self& AppendAttr(int64_t value) { return Append(new int64_t(value)); }
    Self& AppendAttr(float value) { return Append(new float(value)); }
    Self& AppendAttr(const ge::AscendString& text) { return Append(strdup(text.GetString())); }
    Self& AppendAttr(const std::vector<bool>& values) { return Append(ListOf(values)); }
    Self& AppendAttr(const std::vector<int64_t>& values) { return Append(ListOf(values)); }
    Self& AppendAttr(const std::vector<float>& values) { return Append(ListOf(values)); }

    Self& CompileInfo(const void* info) { return context_->info_ = info, *this; }
    Self& PlatformInfo(const void* platform) { return context_->platform_ = (fe::PlatFormInfos*)platform, *this; }
    Self& Deterministic(int32_t level) { return context_->deterministic_ = level, *this; }
    Self& TilingDataSize(size_t bytes) { return context_->data_.Init(bytes, calloc(bytes, 1)), *this; }
    Self& Workspace(const ContinuousVector* sizes)
    {
        return context_->workspaces_ = (TypedContinuousVector<size_t>*)sizes, *this;
    }
    ContextHolder<TilingContext> Build() { return context_->node_ = node_, ContextHolder<TilingContext>{context_}; }

private:
    Self& Append(const void* value) { return node_->attributes_.values_.push_back(value), *this; }

    static void Count(Ports& side, const std::vector<uint32_t>& counts)
    {
        uint32_t start = 0;
        for (uint32_t count : counts) side.ports.emplace_back(start, count), start += count;
    }

    template <typename T> static const void* ListOf(const std::vector<T>& values)
    {
        auto list = (TypedContinuousVector<T>*)ContinuousVector::Create<T>(values.size()).release();
        list->SetSize(values.size());
        std::copy(values.begin(), values.end(), list->MutableData());
        return list;
    }

    ComputeNodeInfo* node_ = new ComputeNodeInfo;
    TilingContext* context_ = new TilingContext;
};
}
