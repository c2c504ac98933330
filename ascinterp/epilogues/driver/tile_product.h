// The cube side of the epilogue driver: one tile of A * B^T, delivered to the two vector cores.
#pragma once

namespace EpilogueDriver {
using AscendC::HardEvent, AscendC::LocalTensor, AscendC::TPosition;

constexpr int64_t FRACTAL_ROWS = 16, BLOCK_BYTES = 32, SCALE_PAIR = 64;
// What one step brings into L0: this much of K, and this many rows of B.
constexpr int64_t STEP_BYTES = 128, STEP_N = 256;
constexpr AscendC::FixpipeConfig TO_UB = {AscendC::CO2Layout::ROW_MAJOR, true};

__aicore__ constexpr int64_t RoundUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }
__aicore__ constexpr int64_t Least(int64_t a, int64_t b) { return a < b ? a : b; }

template <HardEvent event>
__aicore__ inline void Sync()
{
    AscendC::SetFlag<event>(EVENT_ID0);
    AscendC::WaitFlag<event>(EVENT_ID0);
}

template <typename T>
__aicore__ inline AscendC::GlobalTensor<T> InGm(GM_ADDR address)
{
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

// A matrix with K along its rows. For MX, `scales` has one byte for every 32 elements.
template <typename T, int64_t bits, bool scaled>
struct Operand {
    using Element = T;
    static constexpr bool isScaled = scaled;
    static constexpr int64_t stepK = STEP_BYTES * 8 / bits;
    GM_ADDR data;
    GM_ADDR scales;
    int64_t k;

    __aicore__ LocalTensor<T> Load(TPosition l1, TPosition l0, int64_t row, int64_t rows, int64_t fromK) const
    {
        using Word = AscendC::Std::conditional_t<(bits < 8), uint8_t, T>;
        const int64_t depth = Least(stepK, k - fromK), bytes = depth * bits / 8, pitch = k * bits / 8;
        const int64_t padded = RoundUp(rows, FRACTAL_ROWS), bands = padded / FRACTAL_ROWS;
        const uint32_t base = l1 == TPosition::A1 ? 0 : 256 * 1024;
        LocalTensor<Word> staged(l1, base, padded * STEP_BYTES / sizeof(Word));
        LocalTensor<T> loaded(l0, 0, padded * stepK);
        AscendC::DataCopy(staged, InGm<Word>(data + row * pitch + fromK * bits / 8),
                          AscendC::Nd2NzParams(1, rows, bytes / sizeof(Word), 0, pitch / sizeof(Word), padded, 1, 0));
        const AscendC::LoadData2DParamsV2 fractals(0, 0, bands, RoundUp(bytes, BLOCK_BYTES) / BLOCK_BYTES, bands, bands,
                                                   false, 0);
        if constexpr (scaled) {
            // Copied in pairs and by columns, the scales take the layout that LoadData wants.
            const int64_t pairs = depth / SCALE_PAIR, pairPitch = k / SCALE_PAIR;
            LocalTensor<half> stagedScales(l1, base + 128 * 1024, padded * pairs);
            AscendC::DataCopy(stagedScales, InGm<half>(scales)[row * pairPitch + fromK / SCALE_PAIR],
                              AscendC::Dn2NzParams(1, pairs, rows, 0, pairPitch, pairs, 1, 0));
            Sync<HardEvent::MTE2_MTE1>();
            AscendC::LoadData(loaded, staged.template ReinterpretCast<T>(),
                              stagedScales.template ReinterpretCast<fp8_e8m0_t>(), fractals,
                              AscendC::LoadData2DMxParams(0, 0, bands, pairs, pairs, pairs));
        } else {
            Sync<HardEvent::MTE2_MTE1>();
            AscendC::LoadData(loaded, staged, fractals);
        }
        return loaded;
    }
};

template <typename Acc, typename A, typename B>
__aicore__ inline LocalTensor<Acc> Multiply(const A& a, const B& b, int64_t rowOfA, int64_t rowOfB, int64_t curM,
                                            int64_t curN)
{
    const int64_t paddedM = RoundUp(curM, FRACTAL_ROWS);
    LocalTensor<Acc> sum(TPosition::CO1, 0, paddedM * RoundUp(curN, FRACTAL_ROWS));
    Sync<HardEvent::FIX_M>();
    for (int64_t column = 0; column < curN; column += STEP_N) {
        const int64_t columns = Least(STEP_N, curN - column);
        for (int64_t fromK = 0; fromK < a.k; fromK += A::stepK) {
            Sync<HardEvent::MTE1_MTE2>();
            Sync<HardEvent::M_MTE1>();
            auto left = a.Load(TPosition::A1, TPosition::A2, rowOfA, curM, fromK);
            auto right = b.Load(TPosition::B1, TPosition::B2, rowOfB + column, columns, fromK);
            Sync<HardEvent::MTE1_M>();
            AscendC::MmadParams step(curM, columns, Least(A::stepK, a.k - fromK), 0, false, fromK == 0);
            step.disableGemv = true;
            if constexpr (A::isScaled) {
                AscendC::MmadMx(sum[column * paddedM], left, right, step);
            } else {
                AscendC::Mmad(sum[column * paddedM], left, right, step);
            }
        }
    }
    Sync<HardEvent::M_FIX>();
    return sum;
}

// Each vector core receives half the rows at UB offset 0, with a row pitch of curN rounded up to 32 bytes.
template <typename Acc>
__aicore__ inline void Deliver(const LocalTensor<Acc>& sum, int64_t curM, int64_t curN)
{
    const int64_t evenM = RoundUp(curM, 2), nAlign = RoundUp(curN, BLOCK_BYTES / sizeof(Acc));
    LocalTensor<Acc> accumulator(TPosition::VECIN, 0, evenM / 2 * nAlign);
    AscendC::FixpipeParamsArch3510<> splitOnM(nAlign, evenM, RoundUp(curM, FRACTAL_ROWS), nAlign);
    splitOnM.dualDstCtl = 1;
    AscendC::Fixpipe<Acc, Acc, TO_UB>(accumulator, sum, splitOnM);
}
}
