"""What host code can ask about the chip: the calls of fake_headers/acl/platform.h, and ACL's own."""

from ascinterp.host.runtime import Runtime, serves
from ascinterp.host.stop import Stop

_MEMORY_TYPES = ("L0A", "L0B", "L0C", "L1", "L2", "UB", "HBM", "FIXBUF", "BIAS")
SOC_VERSIONS = {"dav-3510": (4, b"Ascend950PR_9599"), "dav-2201": (1, b"Ascend910B1")}  # SocVersion, and the name


@serves("aclrtGetDeviceInfo")
def device_info(runtime: Runtime, attribute: int, result: int) -> None:
    counts = {101: runtime.chip.cube_cores, 102: runtime.chip.cube_cores, 201: runtime.chip.vector_cores}
    if attribute not in counts:
        raise Stop("unsupported", f"device attribute {attribute} is not modelled", runtime.site.location)
    runtime.store(result, "q", counts[attribute])


@serves("aclrtGetSocName")
def soc_name(runtime: Runtime) -> int:
    return runtime.string(SOC_VERSIONS[runtime.chip.name][1])


@serves("GetSocVersion")
def soc_version(runtime: Runtime) -> int:
    return SOC_VERSIONS[runtime.chip.name][0]


@serves("GetCurNpuArch")
def npu_arch(runtime: Runtime) -> int:
    return runtime.chip.npu_arch


@serves("GetCoreNumAic")
def cube_cores(runtime: Runtime) -> int:
    return runtime.chip.cube_cores


@serves("GetCoreNumAiv")
def vector_cores(runtime: Runtime) -> int:
    return runtime.chip.vector_cores


@serves("GetVecRegLen")
def register_bytes(runtime: Runtime) -> int:
    return runtime.chip.register_bytes


@serves("CoreMemSize")
def memory_size(runtime: Runtime, memory_type: int) -> int:
    name = _MEMORY_TYPES[memory_type] if memory_type < len(_MEMORY_TYPES) else f"memory type {memory_type}"
    if name not in runtime.chip.memories:
        raise Stop("unsupported", f"GetCoreMemSize: the size of {name} is not modelled", runtime.site.location)
    return runtime.chip.memories[name] - (runtime.chip.message_bytes if name in ("UB", "L1") else 0)


@serves("CalcTschNumBlocks", "CalcTschBlockDim")
def blocks_for(runtime: Runtime, slices: int, cubes: int, vectors: int) -> int:
    if not 0 < cubes <= vectors:
        return slices
    ratio = vectors // cubes
    blocks = -(-slices // ratio)
    return 0 if ratio == 2 and blocks > cubes else blocks
