"""Explains why no core can go on."""

from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine


class Hangs(Observer):
    def on_stall(self, machine: Machine) -> None:
        blocked = [pipe for core in machine.cores for pipe in core.pipes.values() if pipe.pending]
        pipe = min(blocked, key=lambda pipe: pipe.name == "S")
        channel, _, _, at, _ = pipe.pending[0]
        assert channel
        raise pipe.core.fault(channel.rule, f"{pipe.name} waits for {channel.name}, which never comes", at=at)
