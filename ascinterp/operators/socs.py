"""The names by which builds know each chip."""

NEWER, OLDER = "dav-3510", "dav-2201"

# In lower case. A product adds its own ending, as in Ascend910B1.
SOCS = {NEWER: ("ascend950", "ascend910_95"), OLDER: ("ascend910b", "ascend910_93")}
# In the names of an operator's folders and files.
PATH_MARKS = {NEWER: ("arch35", "_apt.", "regbase"), OLDER: ("arch22", "arch32")}


def is_soc_of(name: str, arch: str) -> bool:
    return name.lower().startswith((*SOCS.get(arch, ()), arch))


def chip_of_path(path: str) -> str:
    """The chip that a path inside an operator is marked for, if any."""
    return next((arch for arch, marks in PATH_MARKS.items() if any(mark in path for mark in marks)), "")
