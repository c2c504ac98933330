"""Lint's search for races takes each call's pipe from its row, so the row must agree with a launch."""

from collections import defaultdict

import numpy as np
from overloads import HEAD
from witnesses import MODULES, searches_of

from ascinterp.frontend import Options, Source
from ascinterp.interpreter.arguments import Allocation
from ascinterp.interpreter.launch import launch
from ascinterp.machine.events import Observer

SPILL = "GlobalTensor<float> x; x.SetGlobalBuffer((__gm__ float*)gm_); self.InitSpmBuffer(x, 4096); count = 64;"
# What a call needs before it does anything, besides arguments that its row accepts.
PREPARATIONS = {
    "cube.CopyCountToUB": "count = 64;",
    "cube.CopyNd2Nz": "params = Nd2NzParams(1, 1, 8, 0, 8, 1, 1, 0);",
    "cube.FixpipeV220": "params = FixpipeParamsV220(16, 16, 16, 16, false);",
    "cube.CopyFromL0C": "params.nSize = params.mSize = params.srcStride = 16; SetFixpipeNz2ndFlag(1, 1, 1);"
    "params.dstStride = 32;",
    "cube.Load3DWithStride": "SetLoadDataRepeatWithStride({0, 1, 0, 1});",
    "cube.Load3DPro": "uint8_t pads[4] = {}; SetFmatrix(1, 16, pads, FmatrixMode::FMATRIX_LEFT);"
    "SetLoadDataPaddingValue(0.0f); params.channelSize = 8; params.extConfig = 16 << 16 | 8;"
    "params.filterConfig = 0x010101010101; SetLoadDataRepeatWithStride({0, 1, 0, 1});",
    "fill.InitOutput": "TPipe pipe; count = 64;",
    "fill.InitGlobalMemory": "TPipe pipe; count = 64;",
    "spill.WriteSpmBuffer": SPILL,
    "spill.ReadSpmBuffer": SPILL,
}
REWRITES = {
    "cube.CopyBlocksToUB": ("__cube__", "__mix__(1, 2)"),
    "cube.CopyCountToUB": ("__cube__", "__mix__(1, 2)"),
    "cube.CopyNd2Nz": ("__vector__", "__mix__(1, 2)"),
    "cube.LoadTransposedV2": ("T = float", "T = half"),
}
# Vector rows take their pipe from one of two helpers, and a Reg instruction is a part of a vector function.
VECTOR_SAMPLES = ("vector.Add", "vector.Sigmoid")


class PipesAtWork(Observer):
    def __init__(self):
        self.names = set()

    def on_reach(self, pipe, region, mode):
        self.names.add(pipe.name)


def rows_with_a_pipe():
    for row in (row for listed in MODULES.values() for row in listed if row.pipe):
        if not row.name.startswith(("vector.", "reg.")) or row.name in VECTOR_SAMPLES:
            yield row
        else:
            assert row.pipe == "V", row.name


def test_each_call_works_on_the_pipe_that_its_row_names(tmp_path):
    kernels = defaultdict(dict)
    for row in rows_with_a_pipe():
        search, chosen = next((each, chosen) for each in searches_of(row) if (chosen := each.correct()) is not None)
        name = row.name.replace(".", "_")
        text = search.overload.kernel(name, chosen).replace("\n", PREPARATIONS.get(row.name, "") + "\n", 1)
        text = text.replace(*REWRITES.get(row.name, ("", "")))
        kernels[search.chip.name][f"{search.overload.namespace(name)}::{name}"] = row, text
    wrong = []
    for arch, calls in kernels.items():
        path = tmp_path / f"{arch}.asc"
        path.write_text(HEAD + "".join(text for _, text in calls.values()))
        source = Source(path, Options(arch=arch))
        for name, (row, _) in calls.items():
            pipes, gm = PipesAtWork(), Allocation("gm", np.zeros(1 << 17, np.uint8))
            findings = launch(source, name, [gm], 1, observers=[pipes]).findings
            if row.pipe not in pipes.names:
                wrong.append(f"{row.name} works on {pipes.names}, not {row.pipe}: {[*map(str, findings)]}")
    assert not wrong, "\n".join(wrong)
