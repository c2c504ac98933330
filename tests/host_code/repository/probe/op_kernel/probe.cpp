#include "kernel_operator.h"
extern "C" __global__ __aicore__ void probe(GM_ADDR xs, GM_ADDR mask, GM_ADDR axes, GM_ADDR y, GM_ADDR copies,
                                            GM_ADDR workspace, GM_ADDR tiling) {}
