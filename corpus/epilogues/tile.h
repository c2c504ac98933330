// What the epilogues here share: one AIV's share of a tile, the layout of UB, and copies of ragged rows.
#pragma once
#include "kernel_operator.h"

namespace Fused {
using AscendC::GlobalTensor, AscendC::HardEvent, AscendC::LocalTensor, AscendC::SetFlag, AscendC::WaitFlag;
namespace Reg = AscendC::Reg;

using Shape = AscendC::Shape<int64_t, int64_t, int64_t, int64_t>;

constexpr uint32_t LANES = 64;  // floats in a register
constexpr int32_t TILE_EVENT = 0, STAGE_EVENT = 1;
constexpr Reg::CastTrait NEAREST = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                    AscendC::RoundMode::CAST_RINT};

__aicore__ constexpr int64_t DivUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
__aicore__ constexpr int64_t Least(int64_t a, int64_t b) { return a < b ? a : b; }

// A row in UB takes whole 32-byte blocks, so its pitch in elements depends on the type.
template <typename T>
__aicore__ constexpr int64_t Pitch(int64_t columns) { return DivUp(columns * sizeof(T), 32) * 32 / sizeof(T); }

template <typename T>
__aicore__ inline __ubuf__ T* Address(const LocalTensor<T>& tensor) { return (__ubuf__ T*)tensor.GetPhyAddr(); }

template <HardEvent event>
__aicore__ inline void Sync()
{
    SetFlag<event>(EVENT_ID0);
    WaitFlag<event>(EVENT_ID0);
}

// This AIV's rows of a tile. In GM they start at `row`; in UB, always at offset 0.
struct Share {
    int64_t row, column, rows, columns;

    __aicore__ Share(const Shape& blockShape, int64_t tileRow, int64_t tileColumn)
    {
        const int64_t curM = AscendC::Std::get<0>(blockShape), halfM = DivUp(curM, AscendC::GetTaskRation());
        const int64_t above = AscendC::GetSubBlockIdx() * halfM;
        row = tileRow + above;
        column = tileColumn;
        rows = Least(halfM, curM - above);
        columns = AscendC::Std::get<1>(blockShape);
    }
};

// Hands out UB from offset 0. The accumulator must be taken first.
class Arena {
public:
    template <typename T>
    __aicore__ LocalTensor<T> Take(int64_t rows, int64_t columns)
    {
        const int64_t start = used_, count = rows * Pitch<T>(columns);
        used_ += count * sizeof(T);
        return LocalTensor<T>(AscendC::TPosition::VECIN, start, count);
    }

    // How many rows of this many bytes are left.
    __aicore__ int64_t Room(int64_t rowBytes) const { return (AscendC::TOTAL_UB_SIZE - used_) / rowBytes; }

private:
    int64_t used_ = 0;
};

// `n` is the row pitch in GM. The gap between rows counts bytes there; in UB, rows follow at their Pitch.
template <typename T>
__aicore__ inline void LoadRows(const LocalTensor<T>& to, const GlobalTensor<T>& from, int64_t rows, int64_t columns,
                                int64_t n)
{
    const AscendC::DataCopyExtParams span(rows, columns * sizeof(T), (n - columns) * sizeof(T), 0, 0);
    AscendC::DataCopyPad(to, from, span, AscendC::DataCopyPadExtParams<T>(false, 0, 0, 0));
}

template <typename T>
__aicore__ inline void LoadRow(const LocalTensor<T>& to, const GlobalTensor<T>& from, int64_t count)
{
    LoadRows(to, from, 1, count, count);
}

template <typename T>
__aicore__ inline void StoreRows(const GlobalTensor<T>& to, const LocalTensor<T>& from, int64_t rows, int64_t columns,
                                 int64_t n)
{
    const AscendC::DataCopyExtParams span(rows, columns * sizeof(T), 0, (n - columns) * sizeof(T), 0);
    AscendC::DataCopyPad(to, from, span);
}

// Rounds floats to a 16-bit type, and stores them packed.
template <typename T>
__simd_callee__ inline void StoreNarrow(__ubuf__ T* to, Reg::RegTensor<float>& values, Reg::MaskReg& live)
{
    Reg::RegTensor<T> narrow;
    Reg::Cast<T, float, NEAREST>(narrow, values, live);
    Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(to, narrow, live);
}

// result = x / (1 + exp(-slope)): SiLU if slope is x, and tanh-GELU if it is twice the argument of tanh.
__simd_callee__ inline void Gate(Reg::RegTensor<float>& result, Reg::RegTensor<float>& x, Reg::RegTensor<float>& slope,
                                 Reg::MaskReg& live)
{
    Reg::RegTensor<float> divisor;
    Reg::Muls(divisor, slope, -1.0f, live);
    Reg::Exp(divisor, divisor, live);
    Reg::Adds(divisor, divisor, 1.0f, live);
    Reg::Div(result, x, divisor, live);
}
}
