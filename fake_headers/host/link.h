// The program's link to ascinterp, which link.cpp defines.
#pragma once
#include <stdint.h>

namespace ascinterp {
constexpr int WORDS = 8;

// Says which place in the source makes this thread's next request.
void at(int site);
uint64_t request(const char* name, const uint64_t (&words)[WORDS]);
// About the chip, as text.
const char* askFact(const char* key);
// The caller frees the result.
char* demangle(const char* name);
}
