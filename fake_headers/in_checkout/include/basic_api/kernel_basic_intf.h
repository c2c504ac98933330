// Our headers have the basic API already. Only Matmul needs its message queues, which take long to read.
#ifdef LIB_MATMUL_MATMUL_INTF_H
#include "under_libraries/messages.h"
#endif

// On this chip the build starts a cube core by clearing the queues. Here, the call in REGIST_MATMUL_OBJ does so.
#if defined(LIB_MATMUL_KERNEL_KFC_H) && __NPU_ARCH__ == 2201
#define ClearWorkspace clearWorkspace
#endif
