"""How a build, a run or one ACL call ends early."""

from ascinterp.findings import Finding, Location, Related

INVALID_PARAM, BAD_ALLOC, INVALID_DEVICE = 100000, 200000, 107001


class Refused(Exception):
    """ACL would return an error code here. The program may be ready for that, so it goes on."""

    def __init__(self, reason: str, code: int = INVALID_PARAM, *, loses_data: bool = False) -> None:
        super().__init__(reason)
        self.code = code
        self.loses_data = loses_data  # a copy or a fill is left undone


class Halted(Exception):
    """A kernel did not reach its end. Its findings say why."""


class Stop(Exception):
    """The program cannot go on, for the reason in its finding."""

    def __init__(
        self,
        rule: str,
        message: str,
        location: Location,
        *,
        help: str = "",
        detail: str = "",
        related: tuple[Related, ...] = (),
    ) -> None:
        super().__init__(message)
        self.finding = Finding(
            rule,
            "note" if rule in ("unsupported", "limit") else "error",
            message,
            location,
            help=help,
            detail=detail,
            related=related,
        )
