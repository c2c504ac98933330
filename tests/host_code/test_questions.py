"""What an operator's host code is given and gives back."""

import shutil
import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascinterp.errors import HostRefusal, KernelError
from ascinterp.frontend import Options
from ascinterp.host_code import HostTensor, host_code, running
from ascinterp.operators import open_source

PROBE = Path(__file__).parent / "repository/probe"
AXES = HostTensor((1,), "int64", values=struct.pack("q", -1))


def built(arch):
    return host_code(open_source(PROBE / "op_kernel/probe.cpp", Options(arch=arch)))


@pytest.fixture(scope="module")
def code():
    return built("dav-3510")


def tile(code, mode, count=2, type="float32", mask=None, **attrs):
    inputs = [[HostTensor((3, 5), type)] * count, mask, AXES]
    attrs["mode"] = mode
    return code.tile(inputs, code.infer(inputs, attrs), attrs)


def test_the_definition_has_every_column_and_default(code):
    xs, mask, axes = code.definition.inputs
    assert [(port.kind, port.needs_values) for port in (xs, mask, axes)] == [
        ("dynamic", False),
        ("optional", False),
        ("required", True),
    ]
    assert list(zip(xs.types, xs.formats, axes.types, strict=True)) == [
        ("float32", "ND", "int32"),
        ("float32", "ND", "int64"),
        ("bfloat16", "NCHW", "int32"),
        ("bfloat16", "NCHW", "int64"),
    ]
    assert [each.default for each in code.definition.attributes] == [None, True, [[1, 2], [3]], [0.5]]


def test_each_chip_has_its_own_types_sources_and_sizes():
    older = built("dav-2201")
    tiling = tile(older, "", type="float16")
    assert (struct.unpack("Q", tiling.data), tiling.blocks) == ((192 * 1024 - 256,), 48)


def test_a_tiling_may_lie_in_another_operators_folder(tmp_path):
    root = shutil.copytree(PROBE.parent, tmp_path / "repository")
    shutil.move(root / "probe/op_host/arch22", root / "sibling/op_host/arch22")
    shutil.rmtree(root / "probe/op_host/arch35")
    code = host_code(open_source(root / "probe/op_kernel/probe.cpp", Options(arch="dav-2201")))
    assert tile(code, "").blocks == 48


def test_outputs_are_inferred_from_values_and_attributes(code):
    inputs = [[HostTensor((3, 5), "bfloat16")], None, AXES]
    y, copies = code.infer(inputs, {"mode": "", "keep": False}, counts={"copies": 2})
    assert (y, copies) == (HostTensor((3,), "bfloat16"), [HostTensor((1,), "int16"), HostTensor((2,), "int16")])


def test_a_tiling_sees_its_launch(code):
    tiling = tile(code, "echo", count=3, type="bfloat16", mask=HostTensor((5,), "bool"), pads=[[], [9]])
    assert struct.unpack("6q", tiling.data) == (248 * 1024, 6, 5, 0, -1, 9)
    assert (tiling.blocks, tiling.schedule_mode, tiling.local_memory, tiling.user_workspace) == (64, 1, 4096, 96)


@pytest.mark.parametrize(("count", "place"), [(2, 0), (4, 2), (1, 3)])
def test_a_template_key_holds_a_numbers_place(code, count, place):
    assert tile(code, "", count, "bfloat16").key == 1 | 27 << 1 | place << 9


@pytest.mark.parametrize("mode", ["nest", "direct"])
def test_nested_tiling_data_is_aligned_to_eight_bytes(code, mode):
    assert tile(code, mode).data == struct.pack("=B7xH6x3i4x", 1, 2, 4, 5, 6)


def test_narrow_floats_round_as_numpys(code):
    random = np.random.default_rng(0)
    weights = np.float32(
        [0, 65519, 65520, -np.inf, 2**-25, *random.normal(size=200) * 2.0 ** random.integers(-26, 17, 200)]
    )
    got = np.frombuffer(tile(code, "floats", weights=weights).data, np.float32).reshape(-1, 2)
    with np.errstate(over="ignore"):
        assert got[:, 0].tolist() == weights.astype(np.float16).tolist()
    assert got[:, 1].tolist() == weights.astype(ml_dtypes.bfloat16).tolist()


@pytest.mark.parametrize(
    ("mode", "message"),
    [("null", "SIGSEGV"), ("throw", "std::out_of_range"), ("hang", "does not end")],
)
def test_a_crash_or_a_hang_is_a_finding_at_its_line(code, monkeypatch, mode, message):
    monkeypatch.setattr(running, "MOST_CPU_SECONDS", 1)
    with pytest.raises(KernelError, match=message) as caught:
        tile(code, mode)
    (finding,) = caught.value.findings
    assert finding.rule == "host-failed"
    assert f'"{mode}"' in Path(finding.file).read_text().splitlines()[finding.line - 1]


def test_a_crash_is_excused_where_the_toolkit_launches_nothing(code):
    outputs = [HostTensor((0,), "float32"), [HostTensor((0,), "int8")]]
    with pytest.raises(HostRefusal, match="every output is empty"):
        code.tile([[HostTensor((0,), "float32")], None, AXES], outputs, {"mode": "null"})


@pytest.mark.parametrize(("mode", "count", "message"), [("exit", 2, "ended its process"), ("", 5, "key is invalid")])
def test_a_tiling_that_gives_no_launch_is_at_fault(code, mode, count, message):
    with pytest.raises(KernelError, match=message):
        tile(code, mode, count)


@pytest.mark.parametrize(
    ("mode", "message"),
    [("print", "no such luck"), ("log", "invalid value of count: 2, expected 7"), (None, "needs the attribute `mode`")],
)
def test_a_refusal_has_the_operators_words(code, mode, message):
    with pytest.raises(HostRefusal, match=message):
        tile(code, mode)
