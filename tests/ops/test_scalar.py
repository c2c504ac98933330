"""Tensors' own members, scalar utilities, system variables and debugging."""

import ml_dtypes
import numpy as np
import pytest
from snippets import Snippets

kernels = Snippets("""
using Std::Int;
using Tile = TensorTrait<float, TPosition::VECIN, Layout<Shape<Int<4>, Int<8>>, Stride<Int<8>, Int<1>>>>;
""")

FACTS = {
    "sizes": (
        """SAY(a.GetSize()); SAY(a[24].GetSize()); SAY(a.ReinterpretCast<half>().GetSize()); SAY(a.GetLength());
        SAY(a.ReinterpretCast<int4b_t>().GetSize()); auto c = a; c.SetSize(5); SAY(c.GetSize()); SAY(a.GetSize());
        c.SetBufferLen(64); SAY(c.GetSize()); x.SetGlobalBuffer((__gm__ T*)in, 77); SAY(x[7].GetSize());""",
        [1024, 1000, 2048, 4096, 8192, 5, 1024, 16, 77],
    ),
    "addresses": (
        """SAY(a[8].GetPhyAddr()); SAY(a.GetPhyAddr(3)); SAY(a[16][-8].GetPhyAddr()); SAY(*x[5].GetPhyAddr());
        SAY(*x.GetPhyAddr(9)); SAY(x[9][-2].GetValue(0)); LocalTensor<T> c; c.SetAddrWithOffset(a, 16);
        SAY(c.GetPhyAddr()); SAY(GetUserWorkspace(in) == in); SetSysWorkspace(in); SAY(GetSysWorkSpacePtr() == in);""",
        [65568, 65548, 65568, 5, 9, 7, 65600, 1, 1],
    ),
    "absent input": ("x.SetGlobalBuffer(nullptr); SAY(x.GetPhyAddr() == nullptr); SAY(!y.GetPhyAddr());", [1, 0]),
    "elements": (
        """a.SetValue(2, 1.5); a(3) = x(7); a(3) += 1; SAY(a.GetValue(2)); SAY(a.GetValue(3));
        SAY(a.ReinterpretCast<uint32_t>().GetValue(2)); auto h = b.ReinterpretCast<half>(); h.SetValue(1, 2049);
        SAY(h(1)); auto z = x.ReinterpretCast<complex64>().GetValue(2); SAY(z.real); SAY(z.imag);""",
        [1.5, 8, 0x3FC00000, 2048, 4, 5],
    ),
    "elements under auto-sync": (
        "DataCopy(a, x, 8); SAY(a.GetValue(5)); SAY(a(6)); a(1) = 20; Adds(b, a, 1.0f, 8); SAY(b(1));",
        [5, 6, 21],
    ),
    "shapes": (
        """uint32_t sizes[] = {3, 5}; a.SetShapeInfo(ShapeInfo(2, sizes, DataFormat::NZ));
        auto info = a[8].GetShapeInfo();
        SAY(info.shapeDim); SAY(info.originalShape[1]); SAY(GetShapeSize(info));
        SAY(info.dataFormat == DataFormat::NZ);""",
        [2, 5, 15, 1],
    ),
    "tensor traits": (
        """LocalMemAllocator<> ub; auto t = ub.Alloc<Tile>(); LocalTensor<Tile> same(0); t.SetValue(3, 2.5f);
        SAY(t.GetSize()); SAY(ub.GetCurAddr()); SAY(same.GetValue(3));
        auto layout = MakeLayout(MakeShape(4, 6), MakeStride(8, 1)); SAY(layout(MakeCoord(2, 3))); SAY(layout(9));
        SAY(layout.GetSize()); SAY(Std::get<1>(layout.GetShape()));""",
        [32, 128, 2.5, 19, 10, 32, 6],
    ),
    "bits": (
        """SAY(GetBitCount<1>(0xF1)); SAY(GetBitCount<0>(0xF1)); SAY(CountLeadingZero(0x0100000000000020));
        SAY(CountLeadingZero(0)); SAY(GetSFFValue<1>(0x1000000000000100)); SAY(GetSFFValue<0>(7));
        SAY(GetSFFValue<1>(0)); SAY(CountBitsCntSameAsSignBit(0x0100000000000020));
        SAY(CountBitsCntSameAsSignBit(-1)); SAY(CountBitsCntSameAsSignBit(-2)); SAY(GetScalarBitcodeValue(half(1)));""",
        [5, 59, 7, 64, 8, 3, -1, 6, -1, 62, 0x3C00],
    ),
    "division": (
        """SAY(CeilDivision(7, 2)); SAY(CeilDivision(7, 0)); SAY(AlignUp(33, 32)); SAY(DivCeil(64, 32));
        uint32_t magic, shift; GetUintDivMagicAndShift(magic, shift, 7u);
        SAY(((1000000ul * magic >> 32) + 1000000) >> shift);""",
        [4, 0, 64, 2, 1000000 // 7],
    ),
    "conversions": (
        """SAY((Cast<float, int32_t, RoundMode::CAST_ROUND>(2.5f)));
        SAY((Cast<float, int32_t, RoundMode::CAST_RINT>(2.5f)));
        SAY((ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(-0.5f)));
        SAY((Cast<float, half, RoundMode::CAST_ODD>(2048.5f)));
        SAY(Cast(Cast(1.01f))); SAY(ToFloat(ToBfloat16(257.0f)));
        SAY(Cast(GetScalarBitcodeValue<uint8_t, fp8_e4m3fn_t>(0x3C)));""",
        [3, 2, -1, 2050, float(ml_dtypes.bfloat16(1.01)), 256, 1.5],
    ),
    "small types": (
        """auto n = a.ReinterpretCast<int4b_t>(); n.SetValue(0, -3); n.SetValue(1, 2); SAY(int(n.GetValue(0)));
        SAY(a.ReinterpretCast<uint8_t>().GetValue(0)); DataCopyPadExtParams<fp8_e4m3fn_t> pad{true, 0, 0, 1.5f};
        SAY(pad.paddingValue);""",
        [-3, 0x2D, 0x3C],
    ),
    "limits": (
        """SAY(NumericLimits<half>::Max()); SAY(NumericLimits<float>::Min()); SAY(NumericLimits<int16_t>::Lowest());
        SAY(NumericLimits<uint32_t>::Max()); SAY(NumericLimits<int32_t>::Max()); SAY(NumericLimits<half>::DeNormMin());
        SAY(ToFloat(NumericLimits<bfloat16_t>::Lowest())); NumericLimits<T>::NegativeInfinity(a, 8);
        SAY(a.GetValue(7));""",
        [65504, 2.0**-126, -32768, 2**32 - 1, 2**31 - 1, 2.0**-24, float(ml_dtypes.finfo("bfloat16").min), -np.inf],
    ),
    "Std": (
        """SAY(Std::min(3, 2.5)); SAY(Std::max(3, 2u)); SAY(Std::abs(-4)); SAY(Std::sqrt(6.25f)); SAY(Std::sqrt(17l));
        int i; float f; Std::tie(i, f) = Std::make_tuple(7, 0.5f); SAY(i + f); SAY(Std::is_floating_point_v<half>);""",
        [2.5, 3, 4, 2.5, 4, 7.5, 1],
    ),
    "CTRL": (
        """SAY((GetCtrlSpr<60, 60>())); SetSaturationFlag<SaturationMode::FLOAT>(false); SAY((GetCtrlSpr<48, 48>()));
        SetSaturationStrategy<OverrideStrategy::USE_API>(); SetAtomicMax<half>(); SAY((GetCtrlSpr<6, 10>()));
        InitSocState(); SAY((GetCtrlSpr<6, 10>())); SAY(GetSaturationFlag<SaturationMode::FLOAT>());
        SAY(GetSaturationStrategy() == OverrideStrategy::USE_GLOBAL); ResetCtrlSpr<48, 48>(); SAY(get_ctrl() >> 48);
        set_ctrl(sbitset1(get_ctrl(), 53)); SAY(GetSaturationFlag<SaturationMode::INT>());
        ClearSpr<SpecialPurposeReg::AR>(); SAY(GetSpr<SpecialPurposeReg::AR>());""",
        [1, 1, 0b01_010, 0, 0, 1, 1 << 12, 1, 0],
    ),
    "scalar atomics": (
        """auto cell = (__gm__ uint32_t*)in; SAY(AtomicAdd(cell, 5u)); SAY(AtomicMax(cell, 3u));
        SAY(AtomicMin(cell, 2u));
        SAY(AtomicCas(cell, 9u, 1u)); SAY(AtomicCas(cell, 2u, 8u)); SAY(AtomicExch(cell, 4u));
        SAY(ReadGmByPassDCache(cell));""",
        [0, 5, 5, 2, 2, 8, 4],
    ),
    "tensor lists": (
        """auto words = (__gm__ uint64_t*)in; const uint64_t start = uint64_t(in);
        const uint64_t list[] = {56, 2 | 2ul << 32, 3, 4, 2 | 1ul << 32, 5, 6, start + 400, start + 800};
        for (int i = 0; i < 9; ++i) words[i] = list[i];
        ListTensorDesc tensors(in); uint64_t shape[2]; TensorDesc<T> second; second.SetShapeAddr(shape);
        tensors.GetDesc(second, 1); SAY(tensors.GetSize()); SAY(*tensors.GetDataPtr<T>(0)); SAY(second.GetDim());
        SAY(second.GetShape(1)); SAY(second.GetDataObj().GetValue(1));""",
        [2, 100, 2, 6, 201],
    ),
    "workspaces": (
        """auto cell = (__gm__ int32_t*)GetSysWorkSpacePtr(); cell[1] = 7; dcci(cell, SINGLE_CACHE_LINE);
        SAY(ReadGmByPassDCache(cell + 1)); SAY(GroupBarrier<PipeMode::MTE3_MODE>(in, 1, 1).GetWorkspaceLen());
        SetAtomicType<int8_t>(); SAY((GetCtrlSpr<6, 8>())); DisableDmaAtomic();""",
        [7, 512, 0b101],
    ),
    "the clock goes forward": ("auto start = GetSystemCycle(); while (GetSystemCycle() < start + 5) {} SAY(1);", [1]),
}
FACTS = {name: (kernels.facts(body), expected) for name, (body, expected) in FACTS.items()}


@pytest.mark.parametrize("name", FACTS)
def test_values(name):
    kernel, expected = FACTS[name]
    assert kernel.said() == expected


INDICES = kernels.add(
    """
    auto row = y[16 * (g_coreType == AIC ? 4 + GetBlockIdx() : GetBlockIdx())];
    row.SetValue(0, GetBlockIdx()); row.SetValue(1, GetBlockNum()); row.SetValue(2, GetSubBlockIdx());
    row.SetValue(3, GetTaskRation()); row.SetValue(4, block_idx);
    DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(row);""",
    kind="__mix__(1, 2)",
    blocks=2,
)


def test_indices_in_a_mixed_kernel():
    vectors = [[index, 2, index % 2, 2, index // 2] for index in range(4)]
    cubes = [[index, 2, 0, 1, index] for index in range(2)]
    assert INDICES()[:96].reshape(6, 16)[:, :5].tolist() == vectors + cubes


PRINTS = {
    "printf": (
        r"""printf("%d %5u|%-4x|%ld %c%% %s\n", -3, 7u, 255, -(1l << 40), 'A', "text");
        AscendC::printf("%f %.2f %x %p\n", half(1.5), x.GetValue(3), int8_t(-1), (__ubuf__ T*)a.GetPhyAddr());""",
        "-3     7|ff  |-1099511627776 A% text\n1.500000 3.00 ffffffff 0x10000\n",
    ),
    "built-in variables": ('printf("%d of %ld, %d", block_idx, block_num, EVENT_ID3);', "0 of 1, 3"),
    "dump": (
        "DataCopy(a, x, 8); DumpTensor(a, 5, 2); DumpAccChkPoint(a.ReinterpretCast<int32_t>(), 6, 1, 1);",
        "DumpTensor: desc=5, addr=0x10000, data_type=float32, position=UB, dump_size=2\n[0.000000, 1.000000]\n"
        "DumpTensor: desc=6, addr=0x10004, data_type=int32, position=UB, dump_size=1\n[1065353216]\n",
    ),
    "dump with a shape": (
        "DataCopy(a, x, 8); uint32_t sizes[] = {2, 2}; DumpTensor(a, 1, 3, ShapeInfo(2, sizes));",
        "DumpTensor: desc=1, addr=0x10000, data_type=float32, position=UB, dump_size=3\n"
        "shape is [2, 2], dumpSize is 3, data is not enough.\n[[0.000000,1.000000],\n[2.000000,-]]\n",
    ),
    "dump through a pointer": (
        "DataCopy(a, x, 8); asc_dump((__ubuf__ T*)a.GetPhyAddr(4), 2, 1);",
        "DumpTensor: desc=2, addr=0x10010, data_type=float32, position=UB, dump_size=1\n[4.000000]\n",
    ),
    "dumps in a vector function": (
        """DataCopy(a, x, 8); PipeBarrier<PIPE_ALL>(); auto p = (__ubuf__ T*)a.GetPhyAddr();
        __VEC_SCOPE__ {
            Reg::RegTensor<T> v; auto all = Reg::CreateMask<T>();
            asc_dump_ubuf(p + 2, 1, 2); printf("then\\n");
            Reg::LoadAlign(v, p); Reg::Muls(v, v, 10.0f, all); asc_dump_reg<T>(v, 2, 3);
            Reg::StoreAlign(p, v, all); asc_dump(p + 2, 3, 2);
        }""",
        "DumpTensor: desc=1, addr=0x10008, data_type=float32, position=UB, dump_size=2\n[2.000000, 3.000000]\nthen\n"
        "DumpTensor: desc=2, addr=0x0, data_type=float32, position=REG, dump_size=3\n[0.000000, 10.000000, 20.000000]\n"
        "DumpTensor: desc=3, addr=0x10008, data_type=float32, position=UB, dump_size=2\n[20.000000, 30.000000]\n",
    ),
}
PRINTS = {name: (kernels.add(body), text) for name, (body, text) in PRINTS.items()}


@pytest.mark.parametrize("name", PRINTS)
def test_printing(name, capsys):
    kernel, text = PRINTS[name]
    kernel()
    assert capsys.readouterr().out == text


FAULTS = {
    "assert": "assert(x.GetValue(2) == @3|2@);  // error assertion-failed",
    "assert with a message": 'ascendc_assert(GetBlockNum() > @1|0@, "%d blocks", 1);  // error assertion-failed',
    "a store through a pointer": """
        *(__ubuf__ T*)a.GetPhyAddr() = 1; @|DataSyncBarrier<MemDsbT::UB>();@
        DataCopyPad(y, a, {1, 4, 0, 0, 0});  // error pipe-race""",
    "trap": "if (x.GetValue(@1|0@) != 0) Trap();  // error assertion-failed",
    "wrong conversion": 'printf("@%d|%f@", 1.5f);  // warning bad-argument',
    "missing argument": 'printf("%d @%d|@", 1);  // warning bad-argument',
    "element past the tensor": "a.SetValue(@1024|1023@, 1);  // error out-of-bounds",
    "element that nothing wrote": "a.SetValue(0, 1); if (a.GetValue(@100|0@) > 0) y(0) = 1;  // error uninitialized",
    "atomic off its alignment": "AtomicAdd((__gm__ int32_t*)(out + @2|4@), 1);  // error misaligned",
    "null pointer": "ReadGmByPassDCache((__gm__ int32_t*)@nullptr|in@);  // error out-of-bounds",
    "value wider than its bits": "SetCtrlSpr<48, 48>(@2|1@);  // error bad-argument",
    "not modelled": "@GetProgramCounter();|@  // note unsupported",
}
FAULTS = {name: kernels.twins(body) for name, body in FAULTS.items()}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_and_its_twin(name):
    for kernel in FAULTS[name]:
        kernel()
