"""Which of our headers stands in for each of the toolkit's. A real header, where there is one, comes first."""

import hashlib
from functools import cache
from pathlib import Path

from ascinterp import fake_headers
from ascinterp.frontend.sdk_names import is_toolkit_header

ALL_HEADERS = Path(fake_headers.__file__).resolve().parent
HEADERS = ALL_HEADERS / "operator_host"

# By the file's name alone, since the toolkit installs each in several folders.
_TOOLKIT = {
    **dict.fromkeys(("op_def.h", "op_def_registry.h", "op_def_factory.h", "op_config_registry.h"), "op_def.h"),
    **dict.fromkeys(("dlog_pub.h", "slog.h", "alog_pub.h", "log_types.h"), "toolkit_log.h"),
    **dict.fromkeys(("err_msg.h", "err_mgr.h", "error_manager.h"), "toolkit_log.h"),
    "op_tiling_context_builder.h": "context_builder.h",
    "operator_reg.h": "prototypes.h",
    "template_argument.h": "template_keys.h",
}
_OPBASE = {
    "log/log.h": "base/log.h",
    "log/error_code.h": "",
    "util/bfloat16.h": "base/floats.h",
    "util/const_util.h": "base/const_util.h",
    "util/fp16.h": "base/floats.h",
    "util/math_util.h": "base/math_util.h",
    "util/opbase_export.h": "base/export.h",
    "util/platform_util.h": "base/platform_util.h",
    "util/shape_util.h": "base/shape_util.h",
    "infershape_broadcast_util.h": "base/infer_elementwise.h",
    "infershape_elewise_util.h": "base/infer_elementwise.h",
    "infershape_reduce_util.h": "base/infer_reduce.h",
    "tiling_base_class.h": "base/tiling_class.h",
    "tiling_base_util.h": "base/tiling_util.h",
}
# The prelude has what we know of these, so their headers only need to exist.
_IN_THE_PRELUDE = (
    *("asc/", "base/", "exe_graph/", "external/", "ge/", "ge_common/", "graph/", "platform/", "register/", "runtime/"),
    *("securec.h", "tiling/platform/", "utils/extern_math_util.h", "utils/tiling/"),
)


def stand_in(name: str) -> list[Path] | None:
    """The headers that an include of this name brings, which may be none. None if it is not the toolkit's."""
    own = _TOOLKIT.get(name.rpartition("/")[2], _OPBASE.get(name.removeprefix("op_common/").removeprefix("op_host/")))
    if own is not None:
        return [HEADERS / own] if own else []
    return [] if name.startswith(_IN_THE_PRELUDE) or is_toolkit_header(name) else None


@cache
def fingerprint(pattern: str) -> str:
    """Of some of our files, by their contents."""
    files = sorted(ALL_HEADERS.glob(pattern))
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
