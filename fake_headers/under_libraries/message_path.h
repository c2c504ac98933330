// Whether Matmul's messages between cores go through the SSBUF, and not through GM.
#pragma once

// For `#if` alone. Both names are the build's, and are not known yet.
#define KFC_C310_SSBUF (ENABLE_CV_COMM_VIA_SSBUF != 0 && __MIX_CORE_AIC_RATION__ != 1)
