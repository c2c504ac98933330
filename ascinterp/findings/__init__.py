"""What ascinterp reports, and how it is shown."""

from ascinterp.findings.finding import Finding, Location, Related, Severity, exit_status

__all__ = ["Finding", "Location", "Related", "Severity", "exit_status"]
