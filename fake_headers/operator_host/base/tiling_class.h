// The base of a tiling that is written as a class, with a method for each step.
#pragma once
#include "log.h"

#define ASCENDC_EXTERN_C

namespace Ops::Base {
struct AiCoreParams {
    uint64_t ubSize = 0, numBlocks = 0, aicNum = 0, l1Size = 0, l0aSize = 0, l0bSize = 0, l0cSize = 0;
};

struct CompileInfoCommon {
    uint32_t aivNum, aicNum;
    uint64_t ubSize, l1Size, l0aSize, l0bSize, l0cSize, l2CacheSize;
    int64_t coreNum;
    int32_t socVersion;
    uint32_t rsvd;
};

class TilingBaseClass {
public:
    explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
    virtual ~TilingBaseClass() = default;
    virtual void Reset(gert::TilingContext* context) { context_ = context; }

    // GRAPH_PARAM_INVALID asks the caller to try another class.
    ge::graphStatus DoTiling()
    {
        using Self = TilingBaseClass;
        for (auto step : {&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo, &Self::CheckCapable, &Self::DoOpTiling,
                          &Self::DoLibApiTiling, &Self::GetWorkspaceSize, &Self::PostTiling}) {
            if (const ge::graphStatus status = (this->*step)()) return status;
        }
        return context_->SetTilingKey(GetTilingKey());
    }

protected:
    virtual ge::graphStatus GetShapeAttrsInfo() = 0;
    virtual ge::graphStatus GetPlatformInfo() = 0;
    virtual bool IsCapable() = 0;
    virtual ge::graphStatus DoOpTiling() = 0;
    virtual ge::graphStatus DoLibApiTiling() = 0;
    virtual ge::graphStatus GetWorkspaceSize() = 0;
    virtual ge::graphStatus PostTiling() = 0;
    virtual uint64_t GetTilingKey() const = 0;

    static uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors)
    {
        return cubes == 0 || cubes > vectors ? slices : (slices + vectors / cubes - 1) / (vectors / cubes);
    }

    // These serve debugging messages, which are not kept.
    virtual void DumpTilingInfo() {}
    int64_t DefaultTilingInfoDump() { return 0; }
    std::string GetShapeDebugStr(const gert::Shape& shape) const { return ToString(shape); }
    std::string GetTensorDebugStr(const gert::StorageShape*, const gert::CompileTimeTensorDesc*) const { return ""; }
    std::string GetTilingContextDebugStr() const { return ""; }
    std::string GetTilingDataDebugStr() const { return ""; }

    gert::TilingContext* context_;
    std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
    uint32_t blockDim_ = 0;
    uint64_t workspaceSize_ = 0, tilingKey_ = 0;
    AiCoreParams aicoreParams_;

private:
    ge::graphStatus CheckCapable() { return IsCapable() ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID; }
};
}
