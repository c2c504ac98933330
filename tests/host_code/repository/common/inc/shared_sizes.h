#pragma once
namespace shared {
int64_t Doubled(int64_t value);
}
