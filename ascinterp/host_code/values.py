"""What host code is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascinterp.operators.element_types import CODE_BY_NAME, TYPES
from ascinterp.spec.chips import SYSTEM_WORKSPACE


@dataclass(frozen=True)
class HostTensor:
    shape: tuple[int, ...]
    type: str  # as in a case file
    format: str | None = None  # such as "ND". None is the one that the definition declares for these types
    values: bytes | None = None  # passed on only where the port `needs_values`
    origin_shape: tuple[int, ...] | None = None  # where the format stores the tensor in another shape
    origin_format: str | None = None
    is_constant: bool = False  # its values are passed on in any case, as a unit test may ask


PortValue = HostTensor | Sequence[HostTensor] | None  # a tensor, a list, or an optional one that is absent


def tensors_in(value: PortValue) -> list[HostTensor]:
    return [value] if isinstance(value, HostTensor) else list(value or ())


@dataclass(frozen=True)
class HostTiling:
    data: bytes
    key: int
    blocks: int
    schedule_mode: int
    workspaces: tuple[int, ...]  # in bytes, as they were asked for
    local_memory: int  # 0 if it was not set
    clears_workspace: bool

    @property
    def user_workspace(self) -> int:
        """The bytes behind the kernel's parameter. A size too small to include the system's share is all the user's."""
        size = self.workspaces[0] if self.workspaces else 0
        return size - SYSTEM_WORKSPACE if size >= SYSTEM_WORKSPACE else size


def type_name(enumerator: str) -> str:
    """From `DT_FLOAT` to `float32`."""
    code = enumerator.removeprefix("DT_")
    return TYPES[code].name if code in TYPES else code.lower()


def type_enumerator(name: str) -> str:
    return f"DT_{CODE_BY_NAME.get(name, name.upper())}"
