"""The names by which builds know each chip."""

# In lower case. A product adds its own ending, as in Ascend910B1.
SOCS = {"dav-3510": ("ascend950", "ascend910_95"), "dav-2201": ("ascend910b", "ascend910_93")}


def is_soc_of(name: str, arch: str) -> bool:
    return name.lower().startswith((*SOCS[arch], arch))
