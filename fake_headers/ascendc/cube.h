// The cube core: moves into L1 and L0, matrix multiplication, and moves out of L0C.
#pragma once
#include "cube/copy.h"
#include "cube/load.h"
#include "cube/load3d.h"
#include "cube/mmad.h"
#include "cube/fixpipe.h"
#include "cube/fixpipe_bursts.h"
#if __NPU_ARCH__ == 3510
#include "cube/bit_mode.h"
#endif
