// SIMT: what the compiler and kernel_operator.h declare. The C spellings of the maths are in simt_api/, read on request.
#pragma once

#ifndef ASC_WITHOUT_SIMT
#include "simt/vectors.h"
#ifdef __CCE__  // host code has only the types
#include "simt/vector_operators.h"
#include "simt/threads.h"
#include "simt/atomics.h"
#include "simt/warps.h"
#include "simt/bits.h"
#include "simt/conversions.h"
#include "simt/maths.h"
#endif
#endif
