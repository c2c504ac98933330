"""Which host sources are built, and what our stand-ins give them."""

import shutil
import struct
from pathlib import Path

import numpy as np
import pytest

from ascinterp.errors import HostRefusal, KernelError
from ascinterp.frontend import Options
from ascinterp.host_code import HostTensor, host_code
from ascinterp.operators import open_source

REPOSITORY = Path(__file__).parent / "repository"
INPUTS = [[HostTensor((3, 5), "float32")], None, HostTensor((1,), "int64", values=struct.pack("q", -1))]
OUTPUTS = [HostTensor((3,), "float32"), [HostTensor((1,), "int8")]]
UNKNOWN = '#include "toolkit/unknown.h"\n'


@pytest.fixture(scope="module")
def _copied(tmp_path_factory):
    """In one place for all tests, so that the definition is compiled once."""
    return tmp_path_factory.mktemp("sources") / "repository"


@pytest.fixture
def probe(_copied, monkeypatch):
    shutil.rmtree(_copied, ignore_errors=True)
    monkeypatch.chdir(shutil.copytree(REPOSITORY, _copied) / "probe")
    shutil.rmtree("op_host/arch35")


def write_tiling(file, body, head=""):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(f"""{head}
        static ge::graphStatus Tile(gert::TilingContext* context)
        {{
            gert::TilingData& raw = *context->GetRawTilingData();
            {body}
            return ge::GRAPH_SUCCESS;
        }}
        IMPL_OP_OPTILING(Probe).Tiling(Tile);""")


def built(arch="dav-3510"):
    return host_code(open_source(Path("op_kernel/probe.cpp").absolute(), Options(arch=arch)))


def tiled(code, **attrs):
    return code.tile(INPUTS, OUTPUTS, {"mode": "on", **attrs})


def test_cmake_says_which_folder_is_each_chips(probe):
    write_tiling("op_host/newest/tiling.cpp", "context->SetBlockDim(7);")
    write_tiling("op_host/arch35/tiling.cpp", "context->SetBlockDim(8);")
    Path("CMakeLists.txt").write_text(
        'set(DIRS "arch35" "newest")\nadd_modules(COMPUTE_UNIT ascend910b ascend950 TILING_DIR ${DIRS} HOSTCPU TRUE)'
    )
    assert [tiled(built(arch)).blocks for arch in ("dav-3510", "dav-2201")] == [7, 8]


@pytest.mark.parametrize(
    "text",
    [
        "OP_ADD(Other);\nIMPL_OP_OPTILING(Other).Tiling(Tile);\nREGISTER_TILING_DATA_CLASS(Other, Plan)",
        "IMPL_OP(Probe).OpExecuteFunc(Fallback).HostInputs({2});",
        "// IMPL_OP_OPTILING(Probe).Tiling(Old);",
    ],
)
def test_a_source_that_gives_the_launch_nothing_is_not_built(probe, text):
    Path("op_host/other.cpp").write_text(UNKNOWN + text)
    assert tiled(built("dav-2201")).blocks == 48


def test_only_a_launch_that_needs_infershape_is_stopped_by_its_build(probe):
    Path("op_host/shapes.cpp").write_text(UNKNOWN + "IMPL_OP_INFERSHAPE(Probe).InferShape(Shapes);")
    code = built("dav-2201")
    assert tiled(code).blocks == 48
    with pytest.raises(KernelError, match=r"needs the header toolkit/unknown\.h"):
        code.infer(INPUTS, {"mode": ""})


def test_a_source_that_asks_for_values_is_needed(probe):
    Path("op_host/shapes.cpp").write_text(UNKNOWN + "IMPL_OP(Probe).InferShape(Shapes).InputsDataDependency({2});")
    with pytest.raises(KernelError, match="needs the header"):
        built("dav-2201")


def test_only_a_constant_has_values_that_the_operator_does_not_ask_for(probe):
    write_tiling("op_host/tiling.cpp", "if (auto mask = context->GetInputTensor(1)->GetData<char>()) raw << *mask;")
    masks = [HostTensor((1,), "bool", values=b"\1", is_constant=each) for each in (True, False)]
    data = [built().tile([INPUTS[0], mask, INPUTS[2]], OUTPUTS, {"mode": ""}).data for mask in masks]
    assert data == [b"\1", b""]


def test_attributes_are_appended_as_other_types(probe):
    kinds = [(0, "String", "String"), (1, "Bool", "Int16"), (2, "ListListInt64", "ListListInt32")]
    kinds += [(3, "ListFloat32", "ListFloat16"), (3, "ListFloat32", "ListInt8")]
    call = "if (raw.AppendConvertedAttrVal(context->GetAttrs(), {}, Kind::k{}, Kind::k{})) return 1;\n"
    body = "".join(call.format(*each) for each in kinds) + "if (!*context->GetAttrs()->GetBool(1)) "
    write_tiling("op_host/tiling.cpp", body + call.format(3, "ListFloat32", "Int8"), "using Kind = gert::AttrDataType;")
    code, weights = built(), [0.1, -2.75]
    expected = b"on" + struct.pack("=h3i", 1, 1, 2, 3) + np.float16(weights).tobytes() + struct.pack("2b", 0, -2)
    assert tiled(code, weights=weights).data == expected
    with pytest.raises(HostRefusal):
        tiled(code, keep=False)


def test_small_utilities_need_no_checkout(probe):
    head = """
        #include "graph/operator_reg.h"
        #include "log/log.h"
        #include "platform/platform_info.h"
        #include "util/math_util.h"
        REG_OP(Probe).INPUT(x, TensorType({DT_FLOAT, DT_BF16})).ATTR(keep, Bool, true).OP_END_FACTORY_REG(Probe)
        BEGIN_TILING_DATA_DEF(Inner) TILING_DATA_FIELD_DEF(uint32_t, hash) END_TILING_DATA_DEF
        BEGIN_TILING_DATA_DEF(Place) TILING_DATA_FIELD_DEF_STRUCT(Inner, inner) END_TILING_DATA_DEF"""
    body = """
        fe::PlatformInfo chip;
        fe::OptionalInfo options;
        if (fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(chip, options)) return 1;
        OpLogSub(OP, DLOG_INFO, "Probe", "on %s", options.soc_version.c_str());
        Place place;
        place.inner.set_hash(Ops::Base::MurmurHash("Hello, world!", 13, 1234));
        raw << place.inner.get_hash() << chip.soc_info.vector_core_cnt;
        raw.Append(chip.str_info.short_soc_version.data(), chip.str_info.short_soc_version.size());"""
    write_tiling("op_host/tiling.cpp", body, head)
    assert tiled(built()).data == struct.pack("2I", 0xFAF6CDB3, 64) + b"Ascend950"  # a published vector of MurmurHash3
