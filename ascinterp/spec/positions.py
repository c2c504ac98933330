"""The positions that a tensor can have, and the memory behind each."""

# In the order of TPosition's enumerators.
MEMORIES = {
    "GM": "GM",
    "A1": "L1",
    "A2": "L0A",
    "B1": "L1",
    "B2": "L0B",
    "C1": "L1",
    "C2": "BIAS",
    "CO1": "L0C",
    "CO2": "GM",
    "VECIN": "UB",
    "VECOUT": "UB",
    "VECCALC": "UB",
    "SPM": "L1",
    "TSCM": "L1",
    "C2PIPE2GM": "FIXBUF",
    "C2PIPE2LOCAL": "UB",
    "MAX": "UB",
}
# Of a tensor's start, for the cube's instructions.
ALIGNMENTS = {"GM": 1, "UB": 32, "L1": 32, "L0A": 512, "L0B": 512, "L0C": 64, "BIAS": 64, "FIXBUF": 128}
_ALIASES = {"LCM": "VECCALC", "SHM": "SPM"}


def memory_behind(position: str) -> str:
    return MEMORIES.get(canonical(position), "GM")


def canonical(position: str) -> str:
    return _ALIASES.get(position, position)
