"""Importing this makes a process ready to lint. Workers are forked from one that has, so none of them waits."""

import gc
import os
import sys
from contextlib import suppress

from ascinterp.editor.checking import LintFlags, LintJob, lint

_PATH = os.path.join(os.path.dirname(__file__), "unsaved.asc")
_KERNEL = b"""#include "kernel_operator.h"
__global__ __vector__ void warm(__gm__ float* x) { AscendC::LocalTensor<float> t; AscendC::Abs(t, t, x[0]); }
"""

os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # standard output is the editor's
with suppress(Exception):  # a worker will meet the same trouble, and can report it
    lint(LintJob(_PATH, {_PATH: _KERNEL}, LintFlags()))
gc.freeze()
