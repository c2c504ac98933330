// Instructions that fill lanes, move data between lanes, or combine them.
#pragma once

namespace AscendC::Reg {
template <REG_ANY(T), typename S, typename U> REG_OP("Duplicate -> dst") void Duplicate(U& dst, S scalar);
template <REG_ANY(T), REG_MODE, typename S, typename U>
REG_OP("Duplicate -> dst") void Duplicate(U& dst, S scalar, MaskReg& mask);
template <REG_ANY(T), HighLowPart part = HighLowPart::LOWEST, REG_MODE, typename U>
REG_OP("Duplicate -> dst") void Duplicate(U& dst, U& a, MaskReg& mask);
template <REG_ANY(T), IndexOrder order = IndexOrder::INCREASE_ORDER, typename S, typename U>
REG_OP("Arange -> dst") void Arange(U& dst, S scalar);

#define REG_MOVE(Name) \
    template <REG_ANY(T), typename U> REG_OP("Move -> dst") void Name(U& dst, U& a); \
    template <REG_ANY(T), MaskMergeMode mode = MaskMergeMode::MERGING, typename U> \
    REG_OP("Move -> dst") void Name(U& dst, U& a, MaskReg mask);
#define REG_SHUFFLE(Name) \
    template <REG_ANY(T), typename U> REG_OP(#Name " -> dst, dst1") void Name(U& dst, U& dst1, U& a, U& b);
#define REG_RESIZE(Name) \
    template <REG_ANY(T), REG_ANY(T1), HighLowPart part = HighLowPart::LOWEST, typename U, typename V> \
    REG_OP(#Name " -> dst") void Name(U& dst, V& a);
#define REG_SQUEEZE(Name) \
    template <REG_ANY(T), GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U> \
    REG_OP("Squeeze -> dst") void Name(U& dst, U& a, MaskReg& mask);
#define REG_UNSQUEEZE(Name) \
    template <REG_ANY(T), typename U> REG_OP("Unsqueeze -> dst") void Name(U& dst, MaskReg& mask);

REG_MOVE(Move) REG_MOVE(Copy)
REG_SHUFFLE(Interleave) REG_SHUFFLE(DeInterleave)
REG_RESIZE(Pack) REG_RESIZE(UnPack)
REG_SQUEEZE(Squeeze) REG_SQUEEZE(GatherMask)
REG_UNSQUEEZE(Unsqueeze) REG_UNSQUEEZE(PrefixSum)

template <REG_ANY(T), REG_ANY(T1), typename U, typename V> REG_OP("GatherLanes -> dst") void Gather(U& dst, U& a, V& b);
template <REG_ANY(T), REG_ANY(T1), HistogramsBinType part, HistogramsType kind, typename U, typename V>
REG_OP("Histograms -> dst") void Histograms(V& dst, U& a, MaskReg& mask);

template <ReduceType kind = ReduceType::SUM, REG_ANY(T), REG_ANY(T1), REG_MODE, typename U, typename V>
REG_OP("Reduce -> dst") void Reduce(U& dst, V a, MaskReg mask);
template <ReduceType kind = ReduceType::SUM, REG_ANY(T), REG_MODE, typename U>
REG_OP("ReduceDataBlock -> dst") void ReduceDataBlock(U& dst, U a, MaskReg mask);
template <ReduceType kind = ReduceType::SUM, REG_ANY(T), REG_ANY(T1), REG_MODE, typename U, typename V>
REG_OP("ReduceDataBlock -> dst") void ReduceDataBlock(U& dst, V a, MaskReg mask);
template <PairReduce pairs = PairReduce::SUM, REG_ANY(T), REG_MODE, typename U>
REG_OP("PairReduceElem -> dst") void PairReduceElem(U& dst, U a, MaskReg mask);

#define REG_OLDER_REDUCE(op, Name, KIND) \
    template <REG_ANY(T), REG_MODE, typename U, ReduceType kind = ReduceType::KIND> \
    REG_OP(#op " -> dst") void Name(U& dst, U a, MaskReg mask);
template <REG_ANY(T), REG_ANY(T1), REG_MODE, typename U, typename V, ReduceType kind = ReduceType::SUM>
REG_OP("Reduce -> dst") void ReduceSum(U& dst, V a, MaskReg mask);
REG_OLDER_REDUCE(Reduce, ReduceMax, MAX)
REG_OLDER_REDUCE(Reduce, ReduceMin, MIN)
REG_OLDER_REDUCE(ReduceDataBlock, ReduceSumWithDataBlock, SUM)
REG_OLDER_REDUCE(ReduceDataBlock, ReduceMaxWithDataBlock, MAX)
REG_OLDER_REDUCE(ReduceDataBlock, ReduceMinWithDataBlock, MIN)
REG_OLDER_REDUCE(PairReduceElem, PairReduceSum, SUM)

#undef REG_MOVE
#undef REG_SHUFFLE
#undef REG_RESIZE
#undef REG_SQUEEZE
#undef REG_UNSQUEEZE
#undef REG_OLDER_REDUCE
}
