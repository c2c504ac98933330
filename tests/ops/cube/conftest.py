from functools import cache
from pathlib import Path

import numpy as np
import pytest

import ascinterp


@cache
def program(name, arch):
    return ascinterp.load(Path(__file__).with_name(name), arch=arch)


@pytest.fixture
def findings(request):
    """Launch a kernel of the test module's SOURCE, and return its findings."""

    def launch(kernel, *arguments, arch="dav-3510"):
        return program(request.module.SOURCE, arch).launch(kernel, *arguments, check=False).findings

    return launch


@pytest.fixture
def run(findings):
    """Launch a kernel that must give no finding at all."""

    def launch(*arguments, **options):
        assert [str(finding) for finding in findings(*arguments, **options)] == []

    return launch


@pytest.fixture(params=["dav-3510", "dav-2201"])
def arch(request):
    return request.param


@pytest.fixture
def whole():
    """Small whole numbers, whose products sum exactly in any order."""
    rng = np.random.default_rng(7)
    return lambda *shape, dtype=np.float16: rng.integers(-4, 5, shape).astype(dtype)
