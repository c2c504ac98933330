"""Every number in the cycle model. Times are in cycles of TIMED_CHIP.

"Published" is from the SDK's tables. "Fitted" is chosen to match the published timings that docs/results.md
lists. "Derived" is worked out from the busy time of one pipe in one of them. "Assumed" has no table, and no fit.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

T = TypeVar("T")

TIMED_CHIP = "dav-3510"  # a profile for any other has counts alone


def _entry(value: T, origin: str, meaning: str) -> T:
    return field(default_factory=lambda: value, metadata={"origin": origin, "meaning": meaning})


# How many instructions the SDK spends on an operation that the hardware lacks, roughly, by name and kind of operand.
_EMULATIONS = {
    ("Div", "wide"): 200,
    ("Mul", "wide"): 8,
    ("", "wide"): 4,
    ("Div", "complex"): 40,
    ("Mul", "complex"): 8,
    ("", "complex"): 4,
    ("Div", "integer"): 25,
    ("Div", "subnormals"): 100,
    ("", "subnormals"): 12,
    ("", "library"): 25,
}


@dataclass(frozen=True)
class Parameters:
    megahertz: int = _entry(1650, "published", "Clock")

    # Vector functions.
    window: int = _entry(64, "published", "Instructions that wait to issue, as the manual's example implies")
    issue_width: int = _entry(2, "published", "Compute instructions a cycle; one of them may cross lanes")
    register_ports: int = _entry(2, "published", "Register writes a cycle")
    ub_ports: int = _entry(2, "published", "UB accesses a cycle; one of them may be a store")
    special_lanes: int = _entry(16, "published", "Elements a cycle in each Exp, Ln, Sqrt and Div unit")
    half_rate: int = _entry(2, "published", "Cycles for integer arithmetic, most casts, and strided or indexed access")
    arithmetic_latency: int = _entry(3, "fitted", "Latency of lane-wise arithmetic, moves and masks")
    special_latency: int = _entry(12, "fitted", "Latency of Exp, Ln, Sqrt and Div")
    cross_latency: int = _entry(14, "fitted", "Latency of reductions and shuffles; Gather and Scatter add it")
    access_latency: int = _entry(3, "fitted", "Latency of a load or a store")
    dispatch_width: int = _entry(6, "fitted", "Instructions that enter the window in a cycle")
    loop_entry: int = _entry(5, "fitted", "Starting a hardware loop")
    barrier: int = _entry(13, "fitted", "A LocalMemBar, after the accesses that it waits for")
    call: int = _entry(23, "fitted", "Starting a vector function or a LocalTensor call")
    call_overlap: int = _entry(7, "fitted", "The part of that start which can overlap the call before")
    branch: int = _entry(8, "assumed", "A turn of a software loop, after the iteration before has ended")
    emulations: Mapping[tuple[str, str], int] = _entry(_EMULATIONS, "assumed", "Operations that the SDK emulates")

    # The other pipes.
    gm_bandwidth: int = _entry(970, "published", "Bytes a cycle to and from GM, for all cores together (1.6 TB/s)")
    l2_bandwidth: int = _entry(3150, "published", "The same for a range that L2 still holds (5.2 TB/s)")
    l2_bytes: int = _entry(128 << 20, "published", "Size of L2")
    load_bandwidth: int = _entry(256, "published", "Bytes a cycle from L1, and from L0C")
    table_bandwidth: int = _entry(32, "published", "Bytes a cycle into the bias table and the Fixpipe buffer")
    float_mmad: int = _entry(8, "published", "Cycles for a fractal of float32 without HF32; other types take 1")
    copy_bandwidth: int = _entry(128, "derived", "Bytes a cycle for a vector core's MTE2 or MTE3; twice that on a cube")
    read_latency: int = _entry(675, "fitted", "From asking GM for data to having it")
    write_latency: int = _entry(125, "derived", "From sending data to GM to its being there")
    copy_interval: int = _entry(39, "fitted", "The least time between two copies to or from GM")
    start: int = _entry(12, "derived", "Starting an Mmad or a copy on the chip")
    scalar: int = _entry(10, "fitted", "Scalar code for each operation that it issues, and each access that it makes")
    burst: int = _entry(128, "assumed", "A shorter row of a copy holds the path to GM as long as one of these bytes")
    cross_core: int = _entry(200, "assumed", "A signal from one core to another")

    def table(self) -> list[tuple[str, Any, str, str]]:
        """The name, value, origin and meaning of each."""
        return [(f.name, getattr(self, f.name), f.metadata["origin"], f.metadata["meaning"]) for f in fields(self)]


PARAMETERS = Parameters()
