"""What stands between `<<<` and `>>>`."""

import math
import struct
from dataclasses import replace
from typing import NamedTuple

from ascinterp import ir
from ascinterp.machine.machine import Settings
from ascinterp.spec.simt_kernels import is_simt_kernel

LAYOUT = struct.Struct("=3I3I2I3Q")  # of Launch::Configuration in fake_headers/host/support.h


class LaunchConfiguration(NamedTuple):
    grid: tuple[int, int, int]
    threads: tuple[int, int, int] | None
    dynamic_ub: int | None
    stream: int

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    def applied(self, settings: Settings) -> Settings:
        grid = self.grid if self.threads else None
        return replace(settings, grid=grid, threads=self.threads, dynamic_ub=self.dynamic_ub)


def read_configuration(data: bytes, kernel: ir.Function | None) -> LaunchConfiguration:
    """`<<<grid, threads, dynamic UB, stream>>>` for a pure SIMT kernel, else `<<<blocks, dynamic UB, stream>>>`."""
    fields = LAYOUT.unpack(data)
    grid, threads = fields[:3], fields[3:6]
    count, second_is_shape, second, third, fourth = fields[6:]
    if count == 4 or second_is_shape or kernel and is_simt_kernel(kernel):
        return LaunchConfiguration(grid, threads, third, fourth)
    return LaunchConfiguration(grid, None, second if count > 1 else None, third)
