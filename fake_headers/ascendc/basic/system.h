// Which core this is, special registers, and workspaces.
#pragma once

// The compiler's own spellings.
ASC_OP("system.get_block_idx") __aicore__ int64_t get_block_idx();
ASC_OP("system.GetBlockNum") __aicore__ int64_t get_block_num();
ASC_OP("system.GetSubBlockIdx") __aicore__ int64_t get_subblockid();
ASC_OP("system.GetSubBlockNum") __aicore__ int64_t get_subblockdim();
ASC_OP("special.GetCtrlSpr") __aicore__ int64_t get_ctrl();
ASC_OP("special.set_ctrl") __aicore__ void set_ctrl(uint64_t value);
__aicore__ inline uint64_t get_imm(uint64_t value) { return value; }

// Built-in variables. They are objects, not macros, because kernels often give their own variables these names.
namespace AscendC::Internal {
struct BlockIndex { __aicore__ operator int64_t() const { return get_block_idx(); } };
struct BlockCount { __aicore__ operator int64_t() const { return get_block_num(); } };
}
constexpr AscendC::Internal::BlockIndex block_idx;
constexpr AscendC::Internal::BlockCount block_num;

ASC_OP("system.GetSysWorkSpacePtr") __aicore__ __gm__ uint8_t* GetSysWorkSpacePtr();
ASC_OP("system.SetSysWorkspace") __aicore__ void SetSysWorkSpacePtr(__gm__ uint8_t* address);

namespace AscendC {
ASC_OP("system.GetBlockIdx") __aicore__ int64_t GetBlockIdx();
ASC_OP("system.GetBlockNum") __aicore__ int64_t GetBlockNum();
ASC_OP("system.GetSubBlockIdx") __aicore__ int64_t GetSubBlockIdx();
ASC_OP("system.GetSubBlockNum") __aicore__ int64_t GetSubBlockNum();
ASC_OP("system.GetSubBlockNum") __aicore__ int64_t GetTaskRatio();
ASC_OP("system.GetSubBlockNum") __aicore__ int64_t GetTaskRation();
ASC_OP("system.GetSystemCycle") __aicore__ int64_t GetSystemCycle();
__aicore__ int64_t GetProgramCounter();
__aicore__ void GetArchVersion(uint32_t& version);

__aicore__ constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
__aicore__ constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
__aicore__ constexpr uint32_t GetRuntimeUBSize() { return TOTAL_UB_SIZE; }
#if __NPU_ARCH__ == 3510
__aicore__ constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }
__aicore__ inline __ssbuf__ void* GetSsbufBaseAddr() { return (__ssbuf__ void*)0; }
#endif

// A kernel's workspace parameter is the user's part, as an operator's build passes it. The system's part lies apart.
ASC_OP("system.SetSysWorkspace") __aicore__ void SetSysWorkspace(GM_ADDR address);
ASC_OP("system.SetSysWorkspace") __aicore__ void SetSysWorkspaceForce(GM_ADDR address);
__aicore__ inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return workspace; }

ASC_OP("special.InitSocState") __aicore__ void InitSocState();

template <int8_t first, int8_t last> ASC_OP("special.SetCtrlSpr") __aicore__ void SetCtrlSpr(int64_t value);
template <int8_t first, int8_t last> ASC_OP("special.GetCtrlSpr") __aicore__ int64_t GetCtrlSpr();
template <int8_t first, int8_t last> ASC_OP("special.ResetCtrlSpr") __aicore__ void ResetCtrlSpr();

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };
enum class OverrideStrategy : uint8_t { USE_API, USE_GLOBAL };

namespace Internal {
// This reaches bits that a kernel may not name itself.
template <int8_t first, int8_t last = first> ASC_OP("special.SetCtrlBit") __aicore__ void SetCtrlBit(bool value);

template <SaturationMode mode>
constexpr int8_t saturationBit =
    mode == SaturationMode::FLOAT ? 48 : mode == SaturationMode::FLOAT8 ? 50 : mode == SaturationMode::INT ? 53 : 59;
}

// Integer arithmetic saturates when its bit is set, and the others when theirs is clear.
template <SaturationMode mode>
__aicore__ inline void SetSaturationFlag(bool saturate)
{
    Internal::SetCtrlBit<Internal::saturationBit<mode>>(saturate == (mode == SaturationMode::INT));
}
template <SaturationMode mode>
__aicore__ inline bool GetSaturationFlag()
{
    return (get_ctrl() >> Internal::saturationBit<mode> & 1) == (mode == SaturationMode::INT);
}
template <OverrideStrategy strategy>
__aicore__ inline void SetSaturationStrategy() { SetCtrlSpr<60, 60>(strategy == OverrideStrategy::USE_GLOBAL); }
__aicore__ inline OverrideStrategy GetSaturationStrategy() { return OverrideStrategy(GetCtrlSpr<60, 60>()); }

#if __NPU_ARCH__ == 3510
enum class SpecialPurposeReg { AR };
template <SpecialPurposeReg spr> ASC_OP("special.GetSpr") __aicore__ int64_t GetSpr();
template <SpecialPurposeReg spr> ASC_OP("special.ClearSpr") __aicore__ void ClearSpr();

template <CacheRwMode direction, CacheMode mode>
__aicore__ inline void SetScalarCacheMode()
{
    constexpr int8_t first = direction == CacheRwMode::READ ? 16 : 20;
    SetCtrlSpr<first, first + 3>(mode == CacheMode::CACHE_MODE_DISABLE ? 4 : static_cast<int64_t>(mode) / 2);
}
template <CacheRwMode direction>
__aicore__ inline CacheMode GetScalarCacheMode()
{
    constexpr int8_t first = direction == CacheRwMode::READ ? 16 : 20;
    const int64_t bits = GetCtrlSpr<first, first + 3>();
    return bits == 4 ? CacheMode::CACHE_MODE_DISABLE : static_cast<CacheMode>(1 << bits);
}
#endif

enum class EngineType : int32_t { AIC = 1, AIV = 2 };
template <EngineType engine, auto function, typename... Arguments>
__aicore__ inline void Async(Arguments... arguments)
{
    if constexpr (static_cast<int32_t>(engine) == g_coreType) function(arguments...);
}
}
