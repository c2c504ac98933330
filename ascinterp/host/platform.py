"""What host code can ask about the chip: the facts behind fake_headers/acl/platform.h, and ACL's own calls."""

from ascinterp.host.runtime import Runtime, serves
from ascinterp.host.stop import Stop
from ascinterp.spec.chips import BLOCK_BYTES, CHIPS, SYSTEM_WORKSPACE

_MEMORIES = {
    "ub_size": "UB",
    "l1_size": "L1",
    "l0_a_size": "L0A",
    "l0_b_size": "L0B",
    "l0_c_size": "L0C",
    "bt_size": "BIAS",
    "fb0_size": "FIXBUF",
}
_NAMES: dict[str, dict[str, object]] = {
    "dav-3510": {"SoC_version": "Ascend950PR_9599", "Short_SoC_version": "Ascend950", "soc_number": 4},
    "dav-2201": {"SoC_version": "Ascend910B1", "Short_SoC_version": "Ascend910B", "soc_number": 1},
}
# The model has no L2 and no limit to GM, so these can only steer a tiling. They differ between a chip's products.
_LARGE_MEMORIES = {
    "dav-3510": {"l2_size": 128 << 20, "memory_size": 128 << 30},
    "dav-2201": {"l2_size": 192 << 20, "memory_size": 64 << 30},
}


def platform_facts(arch: str) -> dict[str, object]:
    """By the toolkit's keys, where it has one."""
    chip = CHIPS[arch]
    return {
        **_NAMES[arch],
        **_LARGE_MEMORIES[arch],
        **{key: chip.memories[memory] for key, memory in _MEMORIES.items()},
        "NpuArch": chip.npu_arch,
        "core_type_list": "CubeCore,VectorCore",
        "ai_core_cnt": chip.cube_cores,
        "cube_core_cnt": chip.cube_cores,
        "vector_core_cnt": chip.vector_cores,
        "vector_reg_width": chip.register_bytes,
        "ubblock_size": BLOCK_BYTES,
        "cores": chip.vector_cores,
        "message_bytes": chip.message_bytes,
        "system_workspace": SYSTEM_WORKSPACE,
    }


@serves("aclrtGetDeviceInfo")
def device_info(runtime: Runtime, attribute: int, result: int) -> None:
    counts = {101: runtime.chip.cube_cores, 102: runtime.chip.cube_cores, 201: runtime.chip.vector_cores}
    if attribute not in counts:
        raise Stop("unsupported", f"device attribute {attribute} is not modelled", runtime.site.location)
    runtime.store(result, "q", counts[attribute])


@serves("aclrtGetSocName")
def soc_name(runtime: Runtime) -> int:
    return runtime.string(str(_NAMES[runtime.chip.name]["SoC_version"]).encode())


@serves("askFact")
def fact(runtime: Runtime, address: int, length: int) -> int:
    key, facts = runtime.process.read(address, length).decode(errors="replace"), platform_facts(runtime.chip.name)
    if key not in facts:
        raise Stop("unsupported", f"the platform's `{key}` is not modelled", runtime.site.location)
    return runtime.string(str(facts[key]).encode())


@serves("notModelled")
def not_modelled(runtime: Runtime, address: int, length: int) -> None:
    what = runtime.process.read(address, length).decode(errors="replace")
    raise Stop("unsupported", f"{what} is not modelled", runtime.site.location)
