// What host code can ask about the chip.
#pragma once

enum class NpuArch : uint32_t {
    DAV_1001 = 1001, DAV_2002 = 2002, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3510 = 3510, DAV_RESV = 0xFFFF
};

namespace platform_ascendc {
enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_95 = ASCEND950, ASCEND910_93 = 11,
    RESERVED_VERSION = 99999
};
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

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
