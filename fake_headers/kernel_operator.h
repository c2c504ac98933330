#pragma once
#include "ascendc/types.h"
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
#include "ascendc/hygiene.h"
