// Comes before a source whose host code is compiled natively.
#pragma once
#include "support.h"
#include "chip.h"
#ifdef ASC_MAKES_TILING
#include "tiling.h"
#endif

// Host code may name the SDK's types and constants, so it reads the same headers as device code.
// What it does not name is pruned along with the user's device code, by the marks left here.
#include "../qualifiers.h"
#undef ASC_MARK
#define ASC_MARK(text) __asc_mark(text)

#define _Float16 ::ascinterp::Half
#define __bf16 ::ascinterp::BFloat16
#define __NPU_ARCH__ ASC_NPU_ARCH
#ifdef ASCC_ENUM_DATAFORMAT  // the SDK's tiling headers have defined it
#define DataFormat AscDataFormat
#endif
#include "../kernel_operator.h"
#undef DataFormat
#ifdef ASC_NAMES_LIBRARY_TYPES
#include "ascinterp_library_types.h"
#endif
#undef __NPU_ARCH__
#undef __bf16
#undef _Float16

#define ASC_SERVED(...) { return ::ascinterp::Call{__func__}(__VA_ARGS__); }
#include "../acl/acl.h"

#define __NPU_HOST__ 1
#include <cassert>
