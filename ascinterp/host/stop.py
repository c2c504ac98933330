"""How building or running a program ends early."""

from ascinterp.findings import Finding, Location, Related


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
