// Comes before every source file, as the vendor compiler's built-ins do.
#pragma once
#include "qualifiers.h"
#include "std/std.h"
#include "language.h"
#include "operator_build.h"
#include "kernel_operator.h"
#include "acl/acl.h"
