// Vector calls on LocalTensor.
#pragma once
#include "vector/parameters.h"
#include "vector/masks.h"
#include "vector/arithmetic.h"
#include "vector/compare.h"
#include "vector/reduce.h"
#include "vector/rearrange.h"
#include "vector/sort.h"
#include "vector/library.h"
#include "vector/rows.h"
#include "vector/builtins.h"
#include "vector/inner.h"
