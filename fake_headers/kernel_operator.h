#pragma once
#include "ascendc/types.h"
#include "kernel_tiling/kernel_tiling.h"
#include "ascendc/basic.h"
#include "ascendc/vector.h"
#include "ascendc/cube.h"
#if __NPU_ARCH__ == 3510
#include "ascendc/reg.h"
#include "ascendc/simt.h"
#else
namespace AscendC::Reg {}
#endif
#include "ascendc/pointers.h"
#if defined(__ASC_DEVKIT__) && defined(__CCE__)
#include "under_libraries/common.h"
#include "under_libraries/vector.h"
#include "under_libraries/matmul.h"
#include "under_libraries/tensor.h"
#endif
#include "ascendc/hygiene.h"
