// Calls that the active threads of a warp make together.
#pragma once

ASC_OP("simt.LaneId") __simt_callee__ int32_t laneid();
__simt_callee__ inline int32_t lanemask_eq() { return 1u << laneid(); }
__simt_callee__ inline int32_t lanemask_lt() { return (1u << laneid()) - 1; }
__simt_callee__ inline int32_t lanemask_le() { return (2ul << laneid()) - 1; }
__simt_callee__ inline int32_t lanemask_ge() { return ~lanemask_lt(); }
__simt_callee__ inline int32_t lanemask_gt() { return ~lanemask_le(); }

ASC_OP("simt.Ballot") __simt_callee__ uint32_t asc_ballot(int32_t predicate);
__simt_callee__ inline uint32_t asc_activemask() { return asc_ballot(1); }
__simt_callee__ inline int32_t asc_any(int32_t predicate) { return asc_ballot(predicate) != 0; }
__simt_callee__ inline int32_t asc_all(int32_t predicate) { return asc_ballot(!predicate) == 0; }

namespace AscendC::Internal {
// The `value` of the thread whose lane of the warp is `lane`. `width` is only there to be checked.
template <typename T> ASC_OP("simt.Shuffle") __simt_callee__ T Shuffle(T value, int32_t lane, int32_t width);
__simt_callee__ inline half2 Shuffle(half2 pair, int32_t lane, int32_t width)
{
    return {Shuffle(pair.x, lane, width), Shuffle(pair.y, lane, width)};
}
__simt_callee__ inline bfloat16x2_t Shuffle(bfloat16x2_t pair, int32_t lane, int32_t width)
{
    return {Shuffle(pair.x, lane, width), Shuffle(pair.y, lane, width)};
}
__simt_callee__ inline uint32_t PlaceInGroup(uint32_t lane, int32_t width) { return lane % (width > 0 ? width : 1); }
}

// Each names the lane to read, from the thread's `own` lane and its `place` in its group of `width` lanes.
#define SIMT_SHUFFLE(name, Name, Operand, source)                                                                     \
    template <typename T> __simt_callee__ inline T name(T value, Operand operand, int32_t width = warpSize)                        \
    {                                                                                                                 \
        const uint32_t own = laneid(), place = AscendC::Internal::PlaceInGroup(own, width);                           \
        return AscendC::Internal::Shuffle(value, source, width);                                                      \
    }                                                                                                                 \
    namespace AscendC::Simt {                                                                                         \
    template <typename T> __simt_callee__ inline T Name(T value, Operand operand, int32_t width = warpSize)                        \
    {                                                                                                                 \
        return name(value, operand, width);                                                                           \
    }                                                                                                                 \
    }
SIMT_SHUFFLE(asc_shfl, WarpShflSync, int32_t, own - place + AscendC::Internal::PlaceInGroup(operand, width))
SIMT_SHUFFLE(asc_shfl_up, WarpShflUpSync, uint32_t, operand <= place ? own - operand : own)
SIMT_SHUFFLE(asc_shfl_down, WarpShflDownSync, uint32_t, operand < width - place ? own + operand : own)
SIMT_SHUFFLE(asc_shfl_xor, WarpShflXorSync, int32_t, (own ^ operand) < own - place + width ? own ^ operand : own)
#undef SIMT_SHUFFLE

#define SIMT_REDUCE(name, Name)                                                                                       \
    ASC_OP("simt.Reduce" #Name) __simt_callee__ int32_t asc_reduce_##name(int32_t value);                             \
    ASC_OP("simt.Reduce" #Name) __simt_callee__ uint32_t asc_reduce_##name(uint32_t value);                           \
    ASC_OP("simt.Reduce" #Name) __simt_callee__ float asc_reduce_##name(float value);                                 \
    ASC_OP("simt.Reduce" #Name) __simt_callee__ half asc_reduce_##name(half value);                                   \
    namespace AscendC::Simt {                                                                                         \
    template <typename T> ASC_OP("simt.Reduce" #Name) __simt_callee__ T WarpReduce##Name##Sync(T value);              \
    }
SIMT_REDUCE(add, Add)
SIMT_REDUCE(max, Max)
SIMT_REDUCE(min, Min)
#undef SIMT_REDUCE

namespace AscendC::Simt {
ASC_OP("simt.Ballot") __simt_callee__ uint32_t WarpBallotSync(int32_t predicate);
__simt_callee__ inline uint32_t WarpActiveMask() { return asc_activemask(); }
__simt_callee__ inline int32_t WarpAnySync(int32_t predicate) { return asc_any(predicate); }
__simt_callee__ inline int32_t WarpAllSync(int32_t predicate) { return asc_all(predicate); }
__simt_callee__ int32_t Uni(int32_t predicate);
}
