"""Faults of an operator's tiling that show only once its kernel has run."""

from collections.abc import Iterator
from dataclasses import replace

from ascinterp.cases.inputs import Inputs
from ascinterp.findings import Finding, Related
from ascinterp.findings.ledger import Ledger
from ascinterp.host_code import HostTiling, host_code
from ascinterp.machine.machine import Machine
from ascinterp.operators import OperatorSource
from ascinterp.spec.chips import SYSTEM_WORKSPACE


class TilingReview:
    def __init__(self, tiling: HostTiling, inputs: Inputs, machine: Machine) -> None:
        self._tiling, self._inputs, self._machine = tiling, inputs, machine
        self._place = host_code(inputs.source).place
        self._registration = Related(self._place, "the tiling is registered here")
        self._workspace = inputs.host_workspace

    def findings(self) -> list[Finding]:
        """The tiling's own. One may explain away some of the machine's."""
        if not self._machine.completed:
            return []
        return Ledger((*self._schedule(), *self._system_share(), *self._key())).findings

    def _schedule(self) -> Iterator[Finding]:
        meeting = self._machine.first_meeting
        if meeting and not self._tiling.schedule_mode and self._inputs.blocks > 1:
            message = "every core waits for the others here, but the tiling does not ask for them to start together"
            help = "call SetScheduleMode(1) in the tiling: beside such an operator on another stream, this one may hang"
            finding = Finding("deadlock", "error", message, meeting, related=(self._registration,), help=help)
            yield replace(finding, exemption="not-in-batch-mode")

    def _system_share(self) -> Iterator[Finding]:
        asked = sum(self._tiling.workspaces[:1])
        if self._workspace and 0 < asked < SYSTEM_WORKSPACE and self._workspace in self._written:
            message = f"the kernel writes its workspace, but the tiling asks for only {asked:,} bytes in all"
            help = "add GetLibApiWorkSpaceSize() to it: the kernel's part starts after the system's 16 MiB"
            yield Finding("out-of-bounds", "error", message, self._place, help=help, exemption="no-system-workspace")

    def _key(self) -> Iterator[Finding]:
        """A key with no code of its own may mean that there is nothing to do, so only a missing output shows it."""
        source, key = self._inputs.source, self._tiling.key
        if not isinstance(source, OperatorSource) or source.keys or key != self._inputs.tiling_key:
            return
        known = source.entry.key_numbers
        is_lacking = known and key not in known and len(known) == len(source.entry.text.tested_keys)
        is_missed = any(each.rule == "golden-mismatch" and each.severity == "error" for each in self._machine.findings)
        if is_lacking and is_missed and not self._written:
            self._machine.ledger.explain("golden-mismatch")
            message = f"the tiling chooses the key {key}, for which the kernel has no code, so nothing is written"
            help = f"add a branch for TILING_KEY_IS({key}), or choose one of {', '.join(map(str, sorted(known)))}"
            yield Finding("host-failed", "error", message, self._place, help=help)

    @property
    def _written(self) -> list[str]:
        history = self._machine.history.gm
        return [each.whole.name for each in self._machine.allocations if history[each].writes(0, each.size)]

    def reworded(self, finding: Finding) -> Finding:
        """An overrun of the workspace may be mended in the tiling."""
        if finding.rule != "out-of-bounds" or self._workspace not in finding.buffers:
            return finding
        help = "check the offset, or ask GetWorkspaceSizes for more: the system's 16 MiB, plus the kernel's part"
        return replace(finding, help=help, related=(*finding.related, self._registration))
