// Making and combining masks.
#pragma once

namespace AscendC::Reg {
template <typename T, const RegTrait& regTrait = RegTraitNumOne, int registers = regTrait.REG_NUM>
REG_OP("UpdateMask -> count") MaskReg UpdateMask(uint32_t& count);
template <typename T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne,
          int registers = regTrait.REG_NUM>
REG_OP("CreateMask") MaskReg CreateMask();
template <typename T> REG_OP("MoveMask") MaskReg MoveMask();
template <REG_ANY(T), int16_t part, typename U>
REG_OP("MaskGenWithRegTensor -> dst") void MaskGenWithRegTensor(MaskReg& dst, U& a);

#define REG_MASK_UNARY(op, Name) REG_OP(#op " -> dst") void Name(MaskReg& dst, MaskReg& a, MaskReg& mask);
#define REG_MASK_BINARY(op, Name) REG_OP(#op " -> dst") void Name(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask);
#define REG_MASK_COPY(op, Name) REG_OP(#op " -> dst") void Name(MaskReg& dst, MaskReg& a);
#define REG_MASK_HALF(op, Name) template <HighLowPart part = HighLowPart::LOWEST> REG_MASK_COPY(op, Name)
#define REG_MASK_SHUFFLE(op, Name) \
    template <typename T> REG_OP(#op " -> dst, dst1") void Name(MaskReg& dst, MaskReg& dst1, MaskReg& a, MaskReg& b);
#define REG_BOTH(FORM, Older, Name) FORM(Older, Name) FORM(Older, Older)

REG_BOTH(REG_MASK_UNARY, MaskNot, Not)
REG_BOTH(REG_MASK_UNARY, MaskMov, Move)
REG_BOTH(REG_MASK_COPY, MaskMov, Move)
REG_BOTH(REG_MASK_BINARY, MaskAnd, And)
REG_BOTH(REG_MASK_BINARY, MaskOr, Or)
REG_BOTH(REG_MASK_BINARY, MaskXor, Xor)
REG_BOTH(REG_MASK_BINARY, MaskSel, Select)
REG_BOTH(REG_MASK_HALF, MaskPack, Pack)
REG_BOTH(REG_MASK_HALF, MaskUnPack, UnPack)
REG_BOTH(REG_MASK_SHUFFLE, MaskInterleave, Interleave)
REG_BOTH(REG_MASK_SHUFFLE, MaskDeInterleave, DeInterleave)

#undef REG_MASK_UNARY
#undef REG_MASK_BINARY
#undef REG_MASK_COPY
#undef REG_MASK_HALF
#undef REG_MASK_SHUFFLE
#undef REG_BOTH
}

namespace AscendC::Reg {
using AscendC::GetSpr;
}
