#include "shared_sizes.h"
namespace shared {
int64_t Doubled(int64_t value) { return 2 * value; }
}
