// Tensors over pointers into the cube's memories. A pointer that was made from a number learns its memory here.
#pragma once

#define C_MEMORY(name, space) \
    template <typename T> ASC_OP("tensor.At") __aicore__ LocalTensor<T> name(const space void* pointer);

namespace AscendC::Internal {
C_MEMORY(InL1, __cbuf__) C_MEMORY(InL0A, __ca__) C_MEMORY(InL0B, __cb__) C_MEMORY(InL0C, __cc__)
C_MEMORY(InFixpipeBuffer, __fbuf__)
template <typename T> ASC_OP("tensor.AtAddress") __aicore__ LocalTensor<T> LocalAt(TPosition position, uint64_t address);
}

#undef C_MEMORY
