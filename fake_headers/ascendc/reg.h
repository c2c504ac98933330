// AscendC::Reg: the instructions of a vector function.
//
// Parameters have the same names throughout, so that one Python function reads them all: `dst`, `dst1` and `carry`
// are written; `a`, `b`, `c` and `mask` are read; `addr` points into UB. Each macro here declares one family of
// overloads, and is used for its current name and for its older one.
#pragma once
#include "reg/types.h"
#include "reg/masks.h"
#include "reg/memory.h"
#include "reg/arithmetic.h"
#include "reg/lanes.h"
#include "reg/builtins.h"
#undef REG_OP
#undef REG_ANY
#undef REG_MODE
