import shutil
from pathlib import Path

import pytest

LEAKY = Path(__file__).parents[2] / "corpus/operators/leaky"


@pytest.fixture(scope="session")
def _copied(tmp_path_factory):
    """In one place for all tests, so that its host code is compiled once."""
    folder = tmp_path_factory.mktemp("repository") / "math/leaky"
    shutil.copytree(LEAKY, folder)
    (folder.parents[1] / "CMakeLists.txt").touch()
    return folder


@pytest.fixture
def leaky(_copied, monkeypatch):
    """The corpus's operator with only its golden, as the current folder."""
    shutil.rmtree(_copied / "tests")
    shutil.copytree(LEAKY / "tests/assets", _copied / "tests/assets")
    monkeypatch.chdir(_copied)
    return _copied
