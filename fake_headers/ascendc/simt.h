// SIMT: what the compiler and kernel_operator.h declare. The maths functions are in simt_api/, read only on request.
#pragma once

#define SIMT_CALL __simt_callee__ inline

#include "simt/threads.h"
#include "simt/vectors.h"
#include "simt/atomics.h"
#include "simt/warps.h"

#undef SIMT_CALL
