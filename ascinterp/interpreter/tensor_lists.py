"""Lays out the descriptor that a kernel receives for a dynamic input or output, as `ListTensorDesc` reads it."""

import numpy as np

from ascinterp.interpreter.arguments import TensorList
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Memory

_NO_SHAPE = 0xFFFFFFFF  # stands for the axes of a tensor that has none


def allocate_list(machine: Machine, given: TensorList) -> Memory:
    words = []
    for index, shape in enumerate(given.shapes):
        words += [(index or len(given.shapes)) << 32 | len(shape), *(shape or [_NO_SHAPE])]
    addresses = [machine.allocate(*tensor).base for tensor in given.tensors]
    descriptor = np.array([8 * (1 + len(words)), *words, *addresses], np.uint64)
    return machine.allocate(given.name, descriptor.view(np.uint8))
