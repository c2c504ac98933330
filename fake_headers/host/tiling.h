// Comes before a main() that makes tiling data as an operator does. It holds only includes, so that none is pruned.
#pragma once
#pragma GCC system_header

// The toolkit's headers bring these in, and programs count on it.
#include <algorithm>
#include <cstdarg>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "../operator_host/securec.h"
#include "../operator_host/graph.h"
#include "../operator_host/tiling_def.h"
#include <ascinterp_library_headers.h>  // those that the program includes; our own headers give way to them
