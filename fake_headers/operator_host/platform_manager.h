// Asks about the chip where there is no context, as InferShape does.
#pragma once

namespace fe {
struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt = 0, vector_core_cnt = 0;
        uint64_t l2_size = 0, memory_size = 0;
    } soc_info;
    struct {
        uint64_t l0_a_size = 0, l0_b_size = 0, l0_c_size = 0, l1_size = 0, ub_size = 0, ubblock_size = 0;
    } ai_core_spec;
};

struct OptionalInfo {
    std::string soc_version;
    uint32_t ai_core_num = 0;
};

struct OptionalInfos {
    bool Init() { return true; }
    std::string GetSocVersion() const;
    uint32_t GetAICoreNum() const;
};

// Each returns 0 for success. A PlatFormInfos already describes the chip, so there is nothing to fill in.
struct PlatformInfoManager {
    static PlatformInfoManager& Instance();
    static PlatformInfoManager& GeInstance() { return Instance(); }
    uint32_t InitializePlatformInfo() { return 0; }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& chip, OptionalInfo& options);
    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos&, OptionalInfos&) { return 0; }
    uint32_t GetPlatformInstanceByDevice(uint32_t, PlatFormInfos&) { return 0; }
    uint32_t GetRuntimePlatformInfosByDevice(uint32_t, PlatFormInfos&) { return 0; }
};
}
