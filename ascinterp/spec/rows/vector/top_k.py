"""The high-level call that takes the largest or smallest elements of each row."""

from ascinterp.spec.element_types import FLOATS, INTEGERS, REALS
from ascinterp.spec.limits import Aligned, Apart, AtMost, In, Multiple, Never, Range, Types
from ascinterp.spec.rows.vector.high_level import ASKS_SCALAR_CODE, IN_REGISTERS, IN_STEPS, ScratchUse, call

_MERGES, _IS_SMALL = "algo == 'MERGE_SORT'", "mode == 'TOPK_NSMALL'"
_SOURCE = "info.outter * info.inner * size(src)"
_RESULTS = {"dst": "info.outter * k * size(dst)", "dstIndex": "info.outter * k * 4"}
_LIMITS = [
    Types("src", REALS, when=f"{_MERGES} and {IN_REGISTERS}", by="compiler"),
    Types("src", REALS, when=IN_STEPS, by="manual"),
    Types("src", f"{INTEGERS} {FLOATS}", when=f"not {_MERGES}", by="compiler"),
    Never(f"isHasfinish and not {_MERGES}", "a radix selection takes no `finish`", by="compiler"),
    Multiple("info.inner", 32),
    Range("info.n", 1, "info.inner"),
    Range("k", 1, "info.n"),
    AtMost("info.inner", 32, when=_IS_SMALL),
    AtMost("info.inner", 4096, when=_MERGES, by="manual"),
    In("srcIndex", "UB", when="isInitIndex"),
    Aligned("srcIndex", when="isInitIndex"),
    *(Apart(*result, "src", _SOURCE, by="manual") for result in _RESULTS.items()),
]
# A merge keeps two lists of 8-byte records for a row, or one for all the small rows; then any indices of its own.
_OWN_INDEX = "(0 if isInitIndex else 4)"
_MERGING = f"info.inner * (info.outter * (8 + {_OWN_INDEX}) if {_IS_SMALL} else 16 + {_OWN_INDEX})"
_SELECTING = f"info.inner * (size(src) + {_OWN_INDEX}) + 512"
_SCRATCH = ScratchUse("True", f"{_MERGING} if {_MERGES} else {_SELECTING}")

ROWS = [call("TopK", {"src": _SOURCE}, _RESULTS, _LIMITS, _SCRATCH, "info.outter == 0", orders=ASKS_SCALAR_CODE)]
