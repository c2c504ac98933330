import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from ascinterp.cli import main


@pytest.fixture
def run():
    """`ascinterp run`, with its JSON report, or the message of a bad call."""

    def invoke(*arguments):
        result = CliRunner().invoke(main, ["run", *map(str, arguments), "--format=json"], catch_exceptions=False)
        report = json.loads(result.stdout or "{}")
        findings = {finding["rule"]: finding for finding in report.get("findings", ())}
        return SimpleNamespace(status=result.exit_code, report=report, findings=findings, error=result.stderr)

    return invoke
