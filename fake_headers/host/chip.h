// As a system header it is never pruned, since the SDK's own host headers count on it.
#pragma once
#pragma GCC system_header
#include "../acl/platform.h"
