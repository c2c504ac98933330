"""What an operator's host code learns about the chip, by the toolkit's keys."""

from ascinterp.host.platform import SOC_VERSIONS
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
# The model has no L2 and no limit to GM, so these can only steer a tiling. They differ between a chip's products.
_PRODUCTS: dict[str, dict[str, object]] = {
    "dav-3510": {"Short_SoC_version": "Ascend950", "l2_size": 128 << 20, "memory_size": 128 << 30},
    "dav-2201": {"Short_SoC_version": "Ascend910B", "l2_size": 192 << 20, "memory_size": 64 << 30},
}


def platform_facts(arch: str) -> dict[str, object]:
    chip = CHIPS[arch]
    number, name = SOC_VERSIONS[arch]
    return {
        **_PRODUCTS[arch],
        **{key: chip.memories[memory] for key, memory in _MEMORIES.items()},
        "SoC_version": name.decode(),
        "NpuArch": chip.npu_arch,
        "core_type_list": "CubeCore,VectorCore",
        "ai_core_cnt": chip.cube_cores,
        "cube_core_cnt": chip.cube_cores,
        "vector_core_cnt": chip.vector_cores,
        "vector_reg_width": chip.register_bytes,
        "ubblock_size": BLOCK_BYTES,
        # The keys from here on are our own.
        "cores": chip.vector_cores,
        "soc_number": number,
        "message_bytes": chip.message_bytes,
        "system_workspace": SYSTEM_WORKSPACE,
    }
