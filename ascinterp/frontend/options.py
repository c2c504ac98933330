"""What decides the meaning of a source file, besides its text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ascinterp.frontend.checkouts import Checkout


@dataclass(frozen=True)
class Options:
    include_dirs: Sequence[str] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    arch: str = ""  # if empty, the default
    files: Mapping[str, bytes] = field(default_factory=dict)  # contents by absolute path, used in place of the disk's
    forced_includes: Sequence[str] = ()  # read before the source, after our own headers
    auto_sync: bool = True  # as the build sets the compiler's --cce-auto-sync
    suffix: str = ""  # code appended to the source
    linked: Sequence[str] = ()  # the paths of the program's other sources
    sdk: Sequence[Checkout] = ()

    @property
    def search_dirs(self) -> list[str]:
        """Where includes are looked for, before our own headers."""
        return [*self.include_dirs, *(folder for checkout in self.sdk for folder in checkout.include_dirs)]

    def checkout(self, library: str) -> Checkout | None:
        return next((checkout for checkout in self.sdk if checkout.library == library), None)
