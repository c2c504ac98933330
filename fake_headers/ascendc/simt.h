// SIMT: what the compiler and kernel_operator.h declare. The C spellings of the maths are in simt_api/, read on request.
#pragma once

#include "simt/threads.h"
#include "simt/vectors.h"
#include "simt/atomics.h"
#include "simt/warps.h"
#include "simt/bits.h"
#include "simt/conversions.h"
#include "simt/maths.h"
