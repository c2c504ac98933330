// The SIMT API for float and the integers.
#pragma once
#include "math_functions.h"
#include "device_functions.h"
#include "vector_functions.h"
