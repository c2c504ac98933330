// What tiling code can ask about the chip. ascinterp/host_code/platform.py has the answers.
#pragma once
#include "../acl/platform_types.h"

namespace fe {
enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value);
    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value)
    {
        return GetPlatformRes(label, key, value);
    }
    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    uint32_t GetCoreNumByType(const std::string& type) const;
    void SetCoreNumByCoreType(const std::string& type) { cores_ = GetCoreNumByType(type); }
    void SetCoreNum(uint32_t cores) { cores_ = cores; }
    void GetLocalMemSize(const LocalMemType& type, uint64_t& size);
    void GetLocalMemBw(const LocalMemType&, uint64_t&) { ascinterp::notModelled("the bandwidth of a memory"); }

private:
    uint32_t cores_ = 0;
};
}

namespace platform_ascendc {
class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}
    uint32_t GetCoreNum() const { return platform_->GetCoreNum(); }
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    uint32_t GetCoreNumVector() const { return 0; }
    uint32_t GetVecRegLen() const;
    uint32_t GetLibApiWorkSpaceSize() const;
    uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const;
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const
    {
        return CalcTschNumBlocks(slices, cubes, vectors);
    }
    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;
    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const;
    void GetCoreMemBw(const CoreMemType& type, uint64_t& rate) const
    {
        platform_->GetLocalMemBw(fe::LocalMemType(type), rate);
    }
    void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192 << static_cast<int>(size); }

private:
    fe::PlatFormInfos* platform_;
    uint32_t reserved_ = 0;
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* socVersion = nullptr);
};
}
