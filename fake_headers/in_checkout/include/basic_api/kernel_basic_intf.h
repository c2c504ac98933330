// Our headers have the basic API already. Only Matmul needs its message queues, which take long to read.
#ifdef LIB_MATMUL_MATMUL_INTF_H
#include "under_libraries/messages.h"
#endif
