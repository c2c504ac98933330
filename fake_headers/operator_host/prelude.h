// What every source of an operator's host code sees. It is precompiled.
#pragma once

// The toolkit's headers bring these in, and operators count on it.
#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cinttypes>
#include <cmath>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

using std::map;
using std::string;
using std::vector;

namespace AscendC {}
namespace matmul_tiling {}

namespace ascinterp {
// Keeps an error message, to say why the operator refused.
void logError(const char* file, int line, const char* format, ...);
}

#include "../acl/platform.h"
#include "securec.h"
#include "graph.h"
#include "operator.h"
#include "tensors.h"
#include "attributes.h"
#include "platform.h"
#include "platform_manager.h"
#include "contexts.h"
#include "registry.h"
#include "tiling_def.h"
