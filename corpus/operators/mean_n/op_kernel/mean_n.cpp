#include "arch35/mean_n.h"
#include "ascendc/host_api/tiling/template_argument.h"

ASCENDC_TPL_ARGS_DECL(MeanN, ASCENDC_TPL_BOOL_DECL(relu, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(relu, 0, 1)));

template <bool relu>
__global__ __aicore__ void mean_n(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(MeanNTiling);
    GET_TILING_DATA(data, tiling);
    MeanN<DTYPE_X, relu>(x, y, data);
}
