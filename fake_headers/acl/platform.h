// What host code can ask about the chip.
#pragma once
#include "platform_types.h"

namespace platform_ascendc {
class PlatformAscendC {
public:
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAic() const ASC_SERVED()
    uint32_t GetCoreNumAiv() const ASC_SERVED()
    uint32_t GetCoreNumVector() const { return 0; }
    uint32_t GetVecRegLen() const ASC_SERVED()
    uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const
        ASC_SERVED(slices, cubes, vectors)
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const
        ASC_SERVED(slices, cubes, vectors)
    SocVersion GetSocVersion() const ASC_SERVED()
    NpuArch GetCurNpuArch() const ASC_SERVED()
    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const
    {
        size = CoreMemSize(type) - (type == CoreMemType::UB ? reserved : 0);
    }
    void ReserveLocalMemory(ReservedSize size) { reserved = 8192 << static_cast<int>(size); }

private:
    uint64_t CoreMemSize(CoreMemType type) const ASC_SERVED(type)
    uint32_t reserved = 0;
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* socVersion = nullptr)
    {
        static PlatformAscendC platform;
        return &platform;
    }
};
}
