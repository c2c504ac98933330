// What host code can ask about the chip, in a main() or in an operator's tiling. host/platform.py has the answers.
#pragma once

enum class NpuArch : uint32_t {
    DAV_1001 = 1001, DAV_2002 = 2002, DAV_2102 = 2102, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3003 = 3003,
    DAV_3004 = 3004, DAV_3102 = 3102, DAV_3113 = 3113, DAV_3510 = 3510, DAV_5102 = 5102, DAV_RESV = 0xFFFF
};

namespace ascinterp {
// Ends the run with no verdict, as a fact that is not known does.
[[noreturn]] void notModelled(const char* what);
uint64_t fact(const char* key);

inline uint64_t memorySize(unsigned type)
{
    const char* const keys[] = {
        "l0_a_size", "l0_b_size", "l0_c_size", "l1_size", "l2_size", "ub_size", "memory_size", "fb0_size", "bt_size",
    };
    return type < sizeof keys / sizeof *keys ? fact(keys[type]) : 0;
}

// An operator may choose which kind of core is counted.
class CoreCount {
public:
    uint32_t GetCoreNum() const { return cores_ ? cores_ : fact("cores"); }
    void SetCoreNum(uint32_t cores) { cores_ = cores; }

private:
    uint32_t cores_ = 0;
};
}

namespace platform_ascendc {
enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, ASCEND910_95 = ASCEND950, AS31XM1,
    ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A, HI3796CV300CS,
    HI3796CV300ES, MC61AM21A, MC62, SD3403, KIRINX90, KIRIN9030, MC32DM11A, ASCEND350, RESERVED_VERSION = 99999
};
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
public:
    explicit PlatformAscendC(const ascinterp::CoreCount* platform) : platform_(platform) {}
    uint32_t GetCoreNum() const { return platform_->GetCoreNum(); }
    uint32_t GetCoreNumAic() const { return ascinterp::fact("cube_core_cnt"); }
    uint32_t GetCoreNumAiv() const { return ascinterp::fact("vector_core_cnt"); }
    uint32_t GetCoreNumVector() const { return 0; }
    uint32_t GetVecRegLen() const { return ascinterp::fact("vector_reg_width"); }
    uint32_t GetLibApiWorkSpaceSize() const { return ascinterp::fact("system_workspace"); }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }
    SocVersion GetSocVersion() const { return SocVersion(ascinterp::fact("soc_number")); }
    NpuArch GetCurNpuArch() const { return NpuArch(ascinterp::fact("NpuArch")); }
    void GetCoreMemBw(const CoreMemType&, uint64_t&) const { ascinterp::notModelled("the bandwidth of a memory"); }
    void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192 << static_cast<int>(size); }

    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const
    {
        size = ascinterp::memorySize(unsigned(type));
        if (type == CoreMemType::UB || type == CoreMemType::L1) size -= ascinterp::fact("message_bytes");
        if (type == CoreMemType::UB) size -= reserved_;
    }

    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const
    {
        if (cubes == 0 || cubes > vectors) return slices;
        const uint32_t ratio = vectors / cubes, blocks = (slices + ratio - 1) / ratio;
        return ratio == 2 && blocks > cubes ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const
    {
        return CalcTschNumBlocks(slices, cubes, vectors);
    }

private:
    const ascinterp::CoreCount* platform_;
    uint32_t reserved_ = 0;
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* socVersion = nullptr)
    {
        static ascinterp::CoreCount cores;
        static PlatformAscendC platform(&cores);
        return &platform;
    }
};
}
