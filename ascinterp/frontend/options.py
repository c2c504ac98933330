"""What decides the meaning of a source file, besides its text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    include_dirs: Sequence[str] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    arch: str = ""  # if empty, the default
    files: Mapping[str, bytes] = field(default_factory=dict)  # contents by absolute path, used in place of the disk's
    forced_includes: Sequence[str] = ()  # read before the source, after our own headers
    auto_sync: bool = True  # as the build sets the compiler's --cce-auto-sync
    suffix: str = ""  # code appended to the source
