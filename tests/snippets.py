"""Kernels given by their bodies alone. A module's kernels share one source file, which is parsed once per chip.

Each body starts with GlobalTensors `x` and `y` over its two arguments, and LocalTensors `a` and `b` of 4 KB.
"""

import re
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

import ascinterp

_HEAD = """#include "kernel_operator.h"
using namespace AscendC;
#define WAIT() PipeBarrier<PIPE_ALL>()
#define SAY(value) (said[0] += 1, said[++count] = double(value))
"""
_START = (
    "__global__ {kind} void {name}(GM_ADDR in, GM_ADDR out) {{ using T = {type}; GlobalTensor<T> x, y; "
    "x.SetGlobalBuffer((__gm__ T*)in); y.SetGlobalBuffer((__gm__ T*)out); "
    "LocalTensor<T> a(TPosition::VECCALC, 65536, 4096 / sizeof(T)); "
    "LocalTensor<T> b(TPosition::VECCALC, 69632, 4096 / sizeof(T));"
)
_CHOICE = re.compile(r"@(.*?)\|(.*?)@")
_EXPECTED = re.compile(r"// (error|warning|note) (\S+)")
_FOLDER = tempfile.TemporaryDirectory()


class Snippets:
    def __init__(self, declarations=""):
        self.text = _HEAD + declarations + "\n"
        self.program = cache(self._load)

    def _load(self, arch):
        path = Path(_FOLDER.name, f"snippets{id(self)}.asc")
        path.write_text(self.text)
        return ascinterp.load(path, arch=arch)

    def add(self, body, type="float", kind="__vector__", blocks=1, arch="dav-3510"):
        first_line = self.text.count("\n") + 1
        name = f"kernel{first_line}"
        self.text += _START.format(kind=kind, name=name, type=type) + body + "\n}\n"
        return Snippet(self, name, body, first_line, blocks, arch)

    def facts(self, body):
        """A kernel that reports numbers with `SAY(value)`."""
        return self.add(f"auto said = (__gm__ double*)out; int count = 0; {body}")

    def twins(self, body, **options):
        """`@faulty|correct@` makes two kernels. A comment such as `// error misaligned` marks the faulty one's line."""
        correct = _EXPECTED.sub("", _CHOICE.sub(r"\2", body))
        return self.add(_CHOICE.sub(r"\1", body), **options), self.add(correct, **options)


class Snippet:
    def __init__(self, owner, name, body, first_line, blocks, arch):
        self.owner, self.name, self.blocks, self.arch = owner, name, blocks, arch
        marks = [(_EXPECTED.search(line), number) for number, line in enumerate(body.split("\n"), first_line)]
        self.expected = [(mark[1], mark[2], number) for mark, number in marks if mark]

    def __call__(self, x=None, y=None, arch=None):
        """Launch it, check that its findings are the marked ones, and return `y`."""
        x = np.arange(4096, dtype=np.float32) if x is None else x
        y = np.zeros(4096, np.float32) if y is None else y
        program = self.owner.program(arch or self.arch)
        self.findings = program.launch(self.name, x, y, blocks=self.blocks, check=False).findings
        found = sorted((finding.severity, finding.rule, finding.line) for finding in self.findings)
        assert found == sorted(self.expected), [str(finding) for finding in self.findings]
        return y

    def said(self):
        count, *values = self(y=np.zeros(64)).tolist()
        return values[: int(count)]
