"""The C API's copies whose rows on the chip overlap."""

from ascinterp.spec.limits import Aligned, AtMost, In
from ascinterp.spec.rows.copy import MOST_ROW_BYTES, MOST_ROWS
from ascinterp.spec.table import Op

_SIZES = [AtMost("rows", MOST_ROWS), AtMost("bytes", MOST_ROW_BYTES)]

ROWS = [
    Op("copy_overlap.In", "MTE2", ["src"], ["dst"], [In("dst", "UB L1"), Aligned("dst"), *_SIZES]),
    Op("copy_overlap.Out", "MTE3", ["src"], ["dst"], [In("src", "UB"), Aligned("src"), *_SIZES]),
]
