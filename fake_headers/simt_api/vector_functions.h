// Makes short vectors.
#pragma once

#if __NPU_ARCH__ == 3510
#define SIMT_MAKE(name, T)                                                                                            \
    __simt_callee__ inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                        \
    __simt_callee__ inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ASC_SIMT_VECTORS(SIMT_MAKE)
#undef SIMT_MAKE
#endif
