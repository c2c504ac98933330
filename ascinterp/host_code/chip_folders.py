"""Which folder of `op_host/` holds each chip's tiling, where the operator's CMakeLists.txt says."""

from pathlib import Path

from ascinterp.operators.cmake import CMakeReader, text_of_build_file
from ascinterp.operators.entry import HOST_FOLDER
from ascinterp.operators.socs import is_soc_of

_KEYWORDS = ("OPTYPE", "ACLNNTYPE", "DEPENDENCIES", "COMPUTE_UNIT", "TILING_DIR", "DISABLE_IN_OPP", "HOSTCPU")


def tiling_folders(operator: str, arch: str) -> dict[str, bool]:
    """For each folder that TILING_DIR lists, whether it is this chip's. Empty unless the chip has one."""
    reader = CMakeReader(lambda words: None)
    for inner in ("", HOST_FOLDER):
        for command in reader.commands(text_of_build_file(Path(operator, inner, "CMakeLists.txt"))):
            units, folders = (command.after(keyword, _KEYWORDS) for keyword in ("COMPUTE_UNIT", "TILING_DIR"))
            pairs = zip(units, folders, strict=True) if len(units) == len(folders) else ()
            if own := next((folder for unit, folder in pairs if is_soc_of(unit, arch)), None):
                return {folder: folder == own for folder in folders}
    return {}
