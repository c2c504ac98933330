// What an operator's tiling can ask about the chip, besides what a main() can.
#pragma once
#include "../acl/platform.h"

namespace fe {
enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos : public ascinterp::CoreCount {
public:
    bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value);
    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value)
    {
        return GetPlatformRes(label, key, value);
    }
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    uint32_t GetCoreNumByType(const std::string& type) const;
    void SetCoreNumByCoreType(const std::string& type) { SetCoreNum(GetCoreNumByType(type)); }
    void GetLocalMemSize(const LocalMemType& type, uint64_t& size) { size = ascinterp::memorySize(unsigned(type)); }
    void GetLocalMemBw(const LocalMemType&, uint64_t&) { ascinterp::notModelled("the bandwidth of a memory"); }
};
}
