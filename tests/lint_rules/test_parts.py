"""Of a large operator's keys and instances, lint leaves out only those that repeat one which it has checked."""

import pytest

from ascinterp.frontend.lower import bodies
from ascinterp.lint_rules import lint_paths, parts

DEFINITION = """class Scale : public OpDef {
public:
    explicit Scale(const char* name) : OpDef(name) {
        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_INT16});
        this->AICore().AddConfig("ascend950");
    }
};
OP_ADD(Scale);
"""
KERNEL = """using namespace AscendC;
constexpr Reg::CastTrait HOW = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING};
template <typename T, int form> __simd_vf__ void Work(__ubuf__ T* data) {
    Reg::RegTensor<T> lanes;
    Reg::LoadAlign(lanes, data);
    IN_VF
}
template <typename T, int form> struct Scaler {
    TQue<TPosition::VECIN, 1> in;
    TBuf<TPosition::VECCALC> spare;
    GlobalTensor<T> source;
    __aicore__ void Run(TPipe* pipe, GM_ADDR x, int mode) {
        source.SetGlobalBuffer((__gm__ T*)x);
        pipe->InitBuffer(in, BUFFERS, 256);
        pipe->InitBuffer(spare, 256);
        LocalTensor<T> tile = in.AllocTensor<T>(), next = in.AllocTensor<T>();
        DataCopy(tile, source, 64);
        in.EnQue(tile);
        tile = in.DeQue<T>();
        IN_CLASS
        asc_vf_call<Work<T, form>>((__ubuf__ T*)tile.GetPhyAddr());
        in.FreeTensor(tile);
        in.FreeTensor(next);
    }
};
__global__ __aicore__ void scale(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling) {
    TPipe pipe;
    BEFORE
    if (TILING_KEY_IS(1)) { Scaler<DTYPE_X, 1> op; op.Run(&pipe, x, 0); }
    else if (TILING_KEY_IS(2)) { Scaler<DTYPE_X, 2> op; op.Run(&pipe, x, 0); }
    else if (TILING_KEY_IS(3)) { Scaler<DTYPE_X, 3> op; op.Run(&pipe, x, LAST_MODE); }
    AFTER
}
"""
USUAL = {"IN_VF": "", "IN_CLASS": "", "BUFFERS": "2", "BEFORE": "", "AFTER": "", "LAST_MODE": "0"}
SET, WAIT = "SetFlag<HardEvent::V_MTE3>(0);", "WaitFlag<HardEvent::V_MTE3>(0);"
WIDEN = "Reg::RegTensor<float> wide; auto all = Reg::CreateMask<T>(); Reg::Cast<float, T, HOW>(wide, lanes, all);"


@pytest.fixture
def lint(tmp_path, monkeypatch):
    """Gives the rules that are broken, and how many instances of the class were lowered."""
    lowered, lower = [], bodies.lower_function

    def lower_function(unit, cursor):
        lowered.append(cursor.name)
        return lower(unit, cursor)

    monkeypatch.setattr(bodies, "lower_function", lower_function)

    def lint(is_large=True, **changes):
        if is_large:
            monkeypatch.setattr(parts, "LARGE_SOURCE", 0)
            monkeypatch.setattr(parts, "SMALLEST_PART", 400)
        kernel = KERNEL
        for name, text in (USUAL | changes).items():
            kernel = kernel.replace(name, text)
        for name, text in {"op_host/scale_def.cpp": DEFINITION, "op_kernel/scale.cpp": kernel}.items():
            (tmp_path / name).parent.mkdir()
            (tmp_path / name).write_text(text)
        report = lint_paths([str(tmp_path)], uses_cache=False)
        assert not report.unchecked_kernels and not report.unchecked_functions
        return {each.rule for each in report.findings if each.severity != "note"}, lowered.count("Run")

    return lint


def test_a_small_operator_is_checked_for_every_type_under_every_key(lint):
    assert lint(is_large=False) == (set(), 9)


def test_one_instance_stands_for_those_that_make_the_same_calls(lint):
    assert lint() == (set(), 1)


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({"IN_CLASS": f"if constexpr (form == 3) {WAIT}"}, "wait-without-set"),
        ({"IN_CLASS": f"if (sizeof(T) != 4) {SET} {WAIT}"}, "wait-without-set"),
        ({"IN_CLASS": f"switch (form) {{ case 2: {WAIT} }}"}, "wait-without-set"),
        ({"IN_CLASS": f"if (mode == 1) {WAIT}", "LAST_MODE": "1"}, "wait-without-set"),
        ({"IN_CLASS": f"{SET} WaitFlag<HardEvent::V_MTE3>(form / 3);"}, "wait-without-set"),
        ({"IN_CLASS": f"{SET} WaitFlag<form == 2 ? HardEvent::V_MTE2 : HardEvent::V_MTE3>(0);"}, "wait-without-set"),
        ({"BUFFERS": "(form == 3 ? 1 : 2)"}, "queue-misuse"),
        ({"IN_CLASS": "Exp(tile, tile, 64);"}, "compile-error"),
        ({"IN_CLASS": "Cast(spare.Get<float>(), tile, RoundMode::CAST_NONE, 64);"}, "bad-argument"),
        ({"IN_VF": f"if constexpr (form == 2) {{ {WIDEN} }}"}, "bad-argument"),
        ({"BEFORE": SET}, "flag-leak"),
    ],
)
def test_an_instance_that_differs_is_checked(lint, changes, rule):
    assert rule in lint(**changes)[0]


def test_new_register_code_is_checked_without_the_class_around_it(lint):
    assert lint(IN_VF="if constexpr (form == 2) Reg::Duplicate(lanes, 1);") == (set(), 1)


def test_a_part_that_is_left_out_may_set_a_flag_for_the_code_after_it(lint):
    after = f"if (TILING_KEY_IS(2)) {WAIT} else if (TILING_KEY_IS(1) || TILING_KEY_IS(3)) {WAIT}"
    assert lint(IN_CLASS=SET, AFTER=after) == (set(), 1)
