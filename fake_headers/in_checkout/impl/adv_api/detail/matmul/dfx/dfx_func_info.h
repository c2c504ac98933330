// Names a call for Matmul's tracing. The vendor's string literals lie in GM, and ours in no address space.
#pragma once

namespace AscendC::Impl::Detail {
struct DfxFuncInfo {
    const char* module;
    const char* func;
    uint32_t funcId;
};
}
