"""Nothing that an earlier run or load left behind changes a result."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cache import cached
from ascinterp.cli import main
from ascinterp.frontend import Source
from ascinterp.host import run_program

KERNEL = '#include "value.h"\n__global__ __vector__ void k(__gm__ int32_t* y) { y[0] = VALUE; }\n'


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCINTERP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def value_of(program):
    y = np.zeros(1, np.int32)
    program.launch("k", y)
    return y[0]


@pytest.mark.parametrize("damaged", [b"", b"who", b"wh\0le"])
def test_a_damaged_entry_is_made_again(cache, damaged):
    made = []

    def entry():
        return cached("words", "key", lambda path: made.append(path.write_bytes(b"whole")), 2)

    entry().write_bytes(damaged)
    assert entry().read_bytes() == entry().read_bytes() == b"whole"
    assert len(made) == 2


def test_the_entries_used_last_are_kept(cache):
    def entry(key):
        return cached("words", key, lambda path: path.write_text(key), 2)

    for age, key in enumerate("ab"):
        os.utime(entry(key), (age, age))
    entry("a")
    assert sorted(path.read_text() for path in entry("c").parent.iterdir()) == ["a", "c"]


def test_a_cache_that_cannot_be_made_is_named(cache):
    cache.write_text("")
    with pytest.raises(ascinterp.UsageError, match="set ASCINTERP_CACHE"):
        cached("words", "key", print, 1)


def test_the_cache_may_be_deleted_between_two_loads(cache, tmp_path):
    write(tmp_path / "value.h", "#define VALUE 1")
    load = f"print(ascinterp.load({str(write(tmp_path / 'k.asc', KERNEL))!r}).kernels)"
    script = f"import ascinterp, shutil; {load}; shutil.rmtree({str(cache)!r}); {load}"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "['k']\n" * 2


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_a_program_does_not_see_the_includes_of_an_earlier_one(tmp_path):
    write(tmp_path / "first.asc", '#include "tiling/tiling_api.h"\n#error found')
    write(tmp_path / "second.asc", '#if !__has_include("tiling/tiling_api.h")\n#error absent\n#endif')
    for name, word in (("first.asc", "found"), ("second.asc", "absent")):
        [finding] = run_program(Source(tmp_path / name)).findings
        assert word in finding.message


def test_a_load_sees_a_header_that_has_moved_in_its_repository(tmp_path):
    (tmp_path / ".git").mkdir()
    kernel = write(tmp_path / "op" / "op_kernel" / "k.cpp", KERNEL)
    for value, folder in enumerate(("common/old", "common/new"), 1):
        header = write(tmp_path / folder / "value.h", f"#define VALUE {value}")
        assert value_of(ascinterp.load(kernel)) == value
        header.unlink()


def test_a_program_keeps_its_files_when_the_working_directory_changes(tmp_path, monkeypatch):
    write(tmp_path / "k.asc", KERNEL)
    write(tmp_path / "include" / "value.h", "#define VALUE 3")
    monkeypatch.chdir(tmp_path)
    program = ascinterp.load("k.asc", include_dirs=["include"])
    monkeypatch.chdir(tmp_path.parent)
    assert value_of(program) == 3


@pytest.mark.parametrize(("module", "file"), [("common", "common.py"), ("shared.common", "shared/common.py")])
def test_each_golden_imports_its_own_neighbours(tmp_path, module, file):
    for value in (1, 2):
        folder = tmp_path / str(value)
        write(folder / file, f"VALUE = {value}")
        write(folder / "value.h", f"#define VALUE {value}")
        write(folder / "golden.py", f"from {module} import VALUE\ndef y(): return [VALUE]")
        write(folder / "k.toml", 'golden = "golden.py:y"\nargs.y = "int32[1] out"')
        result = CliRunner().invoke(main, ["run", str(write(folder / "k.asc", KERNEL))])
        assert result.exit_code == 0, result.output
