// Vector calls on LocalTensor.
#pragma once
#include "vector/parameters.h"
#include "vector/masks.h"
#include "vector/arithmetic.h"
#include "vector/compare.h"
#include "vector/reduce.h"
#include "vector/rearrange.h"
#include "vector/sort.h"
#ifndef __ASC_DEVKIT__  // with a checkout, the high-level API is read from there
#include "vector/library.h"
#include "vector/rows.h"
#include "vector/norms.h"
#include "vector/top_k.h"
#endif
#include "vector/builtins.h"
#include "vector/inner.h"
