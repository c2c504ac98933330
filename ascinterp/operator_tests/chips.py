"""Which of the modelled chips a row is meant for."""

import os
import re
from pathlib import Path

from ascinterp.operator_tests.sheets import SheetRow
from ascinterp.operators.socs import SOCS, chip_of_path, is_soc_of

_CHIP_FOLDER = re.compile(r"arch\d+|ascend\d\w*", re.IGNORECASE)


def chips_of(operator: Path, row: SheetRow) -> list[str]:
    """By its file's folder and its `soc_series`, where `-` before a name leaves that chip out."""
    inside = Path(os.path.relpath(row.path, operator))
    marks = [part for part in inside.parent.parts if _CHIP_FOLDER.fullmatch(part)]
    names = re.findall(r"-?\w+", row.cells.get("soc_series", "").replace("None", ""))
    wanted = [name for name in names if not name.startswith("-")]
    unwanted = [name[1:] for name in names if name.startswith("-")]

    def is_among(arch: str, socs: list[str]) -> bool:
        return any(is_soc_of(soc, arch) or chip_of_path(soc) == arch for soc in socs)

    allowed = (arch for arch in SOCS if not is_among(arch, unwanted))
    return [arch for arch in allowed if all(is_among(arch, socs) for socs in (marks, wanted) if socs)]
