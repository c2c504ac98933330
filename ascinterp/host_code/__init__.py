"""Builds an operator's `op_host/` natively, and asks it for its definition, its output shapes and its tiling."""

from ascinterp.host_code.definition import HostAttribute, HostDefinition, HostPort
from ascinterp.host_code.questions import HostCode, host_code
from ascinterp.host_code.values import HostTensor, HostTiling, PortValue

__all__ = [
    "HostAttribute",
    "HostCode",
    "HostDefinition",
    "HostPort",
    "HostTensor",
    "HostTiling",
    "PortValue",
    "host_code",
]
