// Stand-ins for the parts of the standard library that device code, and the host code around a launch, may use.
#pragma once
#include "numbers.h"
#include "type_traits.h"
#include "limits.h"
#include "utility.h"
#include "builtins.h"
#include "host.h"
