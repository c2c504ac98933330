"""The same GELU on other kernel interpreters. Each function gives one that runs it, or raises ImportError."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

Run = Callable[[], np.ndarray]


def triton_gelu(x: np.ndarray, tile: int) -> Run:
    os.environ["TRITON_INTERPRET"] = "1"
    global tl  # the interpreter looks for its language among a kernel's globals
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def kernel(source, target, TILE: tl.constexpr):
        offsets = tl.program_id(0) * TILE + tl.arange(0, TILE)
        v = tl.load(source + offsets)
        tl.store(target + offsets, v / (1 + tl.exp(-1.595769 * (v + 0.044715 * v * v * v))))

    source = torch.from_numpy(x.reshape(-1))
    target = torch.empty_like(source)

    def run() -> np.ndarray:
        kernel[(x.size // tile,)](source, target, TILE=tile)
        return target.numpy()

    return run


def pallas_gelu(x: np.ndarray, tile: int) -> Run:
    os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    from jax.experimental import pallas

    def kernel(source: Any, target: Any) -> None:
        v = source[...]
        target[...] = v / (1 + jax.numpy.exp(-1.595769 * (v + 0.044715 * v * v * v)))

    source, block = jax.numpy.asarray(x.reshape(-1)), pallas.BlockSpec((tile,), lambda index: (index,))
    shape = jax.ShapeDtypeStruct(source.shape, source.dtype)
    call = pallas.pallas_call(kernel, shape, grid=(x.size // tile,), in_specs=[block], out_specs=block, interpret=True)
    compiled = jax.jit(call)
    return lambda: np.asarray(compiled(source))


PEERS = {"Triton's interpreter": triton_gelu, "JAX Pallas, interpret mode": pallas_gelu}
