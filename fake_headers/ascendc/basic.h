// Everything that is neither vector nor cube computation: tensors, memory, copies, order and scalar utilities.
#pragma once
#include "tensor.h"
#include "basic/operators.h"
#include "basic/tensor_list.h"
#include "basic/copy.h"
#include "basic/copy_formats.h"
#include "basic/copy_builtins.h"
#include "basic/sync.h"
#include "basic/queue.h"
#include "basic/atomics.h"
#include "basic/system.h"
#include "basic/scalar.h"
#include "basic/debug.h"
