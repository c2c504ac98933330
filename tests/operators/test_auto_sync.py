"""A kernel that counts on auto-sync races where its own build turns that off."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cli import main
from ascinterp.frontend import Options
from ascinterp.operators import open_source

KERNEL = """
using namespace AscendC;
extern "C" __global__ __aicore__ void head_of(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GlobalTensor<float> from;
    from.SetGlobalBuffer((__gm__ float*)x);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 8);
    DataCopy(tile, from, 8);
    *(__gm__ float*)y = tile.GetValue(0);
}
"""
CASE = 'golden = "y = x[0]"\n[args]\nx = "float32[8] normal"\ny = "float32[1] out"\ntiling = "null"\n'
DEFINITION = 'struct HeadOf : OpDef { HeadOf() { this->Input("x"); this->Output("y"); } }; OP_ADD(HeadOf);'
OWN, SHARED = "math/head_of/CMakeLists.txt", "scripts/kernel/binary_config/ascendc_config.json"
HOST, DEVICE = "math/head_of/op_host/CMakeLists.txt", "math/head_of/op_kernel/CMakeLists.txt"
OFF = "--cce-auto-sync=off"
NEW, OLD = "dav-3510", "dav-2201"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def repository(root, files):
    own = {"op_kernel/head_of.cpp": KERNEL, "op_kernel/head_of.toml": CASE, "op_host/def.cpp": DEFINITION}
    write(root, {".git": "", **{f"math/head_of/{name}": text for name, text in own.items()}, **files})
    return root / "math/head_of/op_kernel/head_of.cpp"


def chips_without_it(path):
    return [arch for arch in (NEW, OLD) if not open_source(path, Options(arch=arch)).options.auto_sync]


def entry(**settings):
    return json.dumps([{"name": "HeadOf", "compute_units": ["ascend910b", "ascend950"], **settings}])


@pytest.mark.parametrize(
    ("file", "text", "chips"),
    [
        (OWN, "add_kernel_sources(AUTO_SYNC FALSE)", [NEW, OLD]),
        (OWN, "add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC false)", [OLD]),
        (OWN, "add_kernel_sources(COMPUTE_UNITS mc62 AUTO_SYNC false)\nadd_kernel_sources(AUTO_SYNC true)", []),
        (OWN, '# 算子\r\nADD_KERNEL_SOURCES (\r\n  AUTO_SYNC "false" # 关闭)\r\n)'.encode("gbk"), [NEW, OLD]),
        (OWN, '\ufeffset(UNITS "mc62" ascend950)\nadd_kernel_sources(COMPUTE_UNITS ${UNITS} AUTO_SYNC false)', [NEW]),
        (OWN, f'add_kernel_sources(OPTIONS "-O2 {OFF}")', [NEW, OLD]),
        (OWN, "#[[\nadd_kernel_sources(AUTO_SYNC false)\n]]", []),
        (OWN, 'option(FAST "" OFF)\nif(FAST)\nadd_kernel_sources(AUTO_SYNC false)\nendif()', []),
        (OWN, 'if(UNIT STREQUAL "ascend950")\nelse()\nadd_kernel_sources(AUTO_SYNC false)\nendif()', [OLD]),
        (HOST, f"add_ops_compile_options(OP_NAME HeadOf OPTIONS {OFF} -Werror)", [NEW, OLD]),
        (DEVICE, f"add_ops_compile_options(ALL COMPUTE_UNIT Ascend910B1 OPTIONS {OFF})", [OLD]),
        (DEVICE, f"npu_op_kernel_options(kernels HeadOf OPTIONS {OFF})", [NEW, OLD]),
        (DEVICE, f"npu_op_kernel_options(kernels Other OPTIONS {OFF})", []),
        (DEVICE, f"npu_op_kernel_options(kernels ALL OPTIONS {OFF} --cce-auto-sync=on)", []),
        (DEVICE, "npu_op_kernel_options(kernels ALL OPTIONS --cce-auto-sync-log=off)", []),
        ("CMakeLists.txt", f"add_ops_compile_options(ALL OPTIONS {OFF})", [NEW, OLD]),
        (SHARED, entry(auto_sync=False), [NEW, OLD]),
        (SHARED, '[{"name": "Broken",}, {"auto_sync": {"ascend950": false}, "name": "HeadOf"},]', [NEW]),
        (SHARED, entry(auto_sync=False, name="HeadOfV2"), []),
        (SHARED, entry(auto_sync=False, compute_units=["ascend910_93"]), [OLD]),
        (SHARED, entry(auto_sync={"ascend910b": True, "ascend950": False}), [NEW]),
        (SHARED, entry(auto_sync=True, compile_options={"ascend910b": [OFF]}), [OLD]),
    ],
)
def test_where_an_operator_turns_it_off(tmp_path, file, text, chips):
    assert chips_without_it(repository(tmp_path, {file: text})) == chips


@pytest.mark.parametrize(
    ("text", "is_off"),
    [
        (f"add_executable(a k.asc)\ntarget_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:ASC>:{OFF}>)", True),
        (f"add_executable(a k.asc)\nadd_executable(b o.asc)\ntarget_compile_options(b PRIVATE {OFF})", False),
        (f"file(GLOB ALL *.asc)\nascendc_library(a STATIC ${{ALL}})\nascendc_compile_options(a PRIVATE {OFF})", True),
        (f'set(CMAKE_ASC_FLAGS "${{CMAKE_ASC_FLAGS}} {OFF}")', True),
    ],
)
def test_where_a_plain_program_turns_it_off(tmp_path, text, is_off):
    write(tmp_path, {"k.asc": KERNEL, "CMakeLists.txt": text})
    assert bool(chips_without_it(tmp_path / "k.asc")) == is_off


@pytest.mark.parametrize("command", ["run", "lint"])
@pytest.mark.parametrize(
    ("flags", "files", "status"),
    [
        ([], {}, 1),
        (["--auto-sync", "on"], {}, 0),
        ([], {"ascinterp.toml": "auto_sync = true"}, 0),
        ([], {"math/head_of/op_kernel/head_of.toml": f"auto_sync = true\n{CASE}"}, 0),
    ],
)
def test_the_user_s_choice_wins(tmp_path, command, flags, files, status):
    kernel = repository(tmp_path, {SHARED: entry(auto_sync=False), **files})
    result = CliRunner().invoke(main, [command, str(kernel.parents[1]), *flags])
    assert (result.exit_code, "pipe-race" in result.output) == (status, bool(status))


def test_the_python_api_follows_the_build(tmp_path):
    program = ascinterp.load(repository(tmp_path, {OWN: "add_kernel_sources(AUTO_SYNC false)"}))
    arguments = np.ones(8, np.float32), np.zeros(1, np.float32), None, None
    assert [finding.rule for finding in program.launch("head_of", *arguments, check=False).findings] == ["pipe-race"]
    assert program.launch("head_of", *arguments, auto_sync=True).findings == []


def test_settings_that_cannot_be_read_are_named(tmp_path):
    with pytest.raises(ascinterp.UsageError, match=r"ascendc_config\.json"):
        ascinterp.load(repository(tmp_path, {SHARED: '[{"name": "HeadOf", "auto_sync": flase}]'}))
