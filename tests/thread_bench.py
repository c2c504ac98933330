"""Evaluates C++ expressions in SIMT threads, one thread for each element of some arrays."""

import ml_dtypes
import numpy as np

import ascinterp

HALF, BFLOAT16 = np.float16, ml_dtypes.bfloat16
C_TYPES = {np.float32: "float", HALF: "half", BFLOAT16: "bfloat16_t"}
HEAD = '#include "simt_api/asc_fp8.h"\n#include "simt_api/cooperative_groups.h"\nusing namespace AscendC;\n'


def c_type(dtype):
    return C_TYPES.get(np.dtype(dtype).type, f"{np.dtype(dtype).name}_t")


def evaluate(folder, expressions, result=np.float32, setup="", control=None, **inputs):
    """The values of each expression, which may name the inputs. `control` is a value for the CTRL register."""
    (count,) = {len(values) for values in inputs.values()}
    parameters = "".join(f"__gm__ {c_type(values.dtype)}* {name}_, " for name, values in inputs.items())
    parameters += f"__gm__ {c_type(result)}* out"
    loads = "".join(f"    auto {name} = {name}_[threadIdx.x];\n" for name in inputs)
    stores = "".join(f"    out[{row * count} + threadIdx.x] = {text};\n" for row, text in enumerate(expressions))
    arguments = "".join(f"{name}_, " for name in inputs)
    path = folder / f"bench{len(list(folder.iterdir()))}.asc"
    path.write_text(
        f"{HEAD}__simt_vf__ inline void each({parameters})\n{{\n{loads}{setup}\n{stores}}}\n"
        f"__global__ __vector__ void bench({parameters})\n{{\n"
        + ("" if control is None else f"    set_ctrl({control}ul);\n")
        + f"    asc_vf_call<each>(dim3({count}), {arguments}out);\n}}\n"
    )
    out = np.zeros((len(expressions), count), result)
    assert not ascinterp.load(path).launch("bench", *inputs.values(), out).findings
    return dict(zip(expressions, out, strict=True))


def differences(got, expected, steps=0):
    """For each expression that is further than `steps` floats from what is expected, the first such element."""
    wrong = {}
    for text, values in got.items():
        want = np.broadcast_to(np.asarray(expected[text]).astype(values.dtype), values.shape)
        if values.dtype.kind in "iu":
            agree = values == want
        else:
            have, want = values.astype(np.float64), want.astype(np.float64)
            is_close = np.abs(have - want) <= steps * np.abs(np.spacing(want.astype(np.float32)))
            agree = (have == want) | is_close | np.isnan(have) & np.isnan(want)
        if not agree.all():
            wrong[text] = (place := int(np.argmin(agree))), values[place], want[place]
    return wrong
