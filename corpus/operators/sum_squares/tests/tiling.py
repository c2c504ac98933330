"""What the operator's host code decides for an input."""

ONE_CORE, MANY_CORES = 1, 2


def tiling(x, cores=8):
    per_core = max(1024, -(-x.size // cores))
    blocks = -(-x.size // per_core)
    return {
        "total": x.size,
        "perCore": per_core,
        "blocks": blocks,
        "tiling_key": MANY_CORES if blocks > 1 else ONE_CORE,
        "workspace": 4 * blocks,
    }
