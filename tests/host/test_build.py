"""The compiler, the cache, and what is said when a build fails."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from ascinterp.errors import UsageError
from ascinterp.frontend import Options, Source
from ascinterp.host import has_main, run_program
from ascinterp.host.build import HEADERS, build

needs_compiler = pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")


def save(folder, text, name="demo.asc"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Source(folder / name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("int32_t\nmain (int, char**) {}", True),
        ('// int main() {}\n/* int main() {} */ auto s = "int main() {}";', False),
        ("// saved with old Mac line ends\rint main() {}", True),
        ("void domain(); void f() { op.main(); }", False),
    ],
)
def test_has_main(tmp_path, text, expected):
    assert has_main(save(tmp_path, text)) == expected


@pytest.mark.parametrize("compiler", ["no-such-compiler", "false", "true"])
def test_without_a_compiler_it_says_how_to_launch_anyway(tmp_path, monkeypatch, compiler):
    monkeypatch.setenv("CXX", compiler)
    with pytest.raises(UsageError, match=f"(?s)`{compiler}`.*--arg"):
        run_program(save(tmp_path, "int main() {}"))


@needs_compiler
@pytest.mark.parametrize(
    ("text", "rule", "words"),
    [
        ("int main() {\n return cuont; }", "compile-error", "cuont"),
        ("__aicore__ int f() { return 1; }\nint main() { return f(); }", "compile-error", "device function `f`"),
        ("int main() {\n aclnnInit(0); }", "unsupported", "aclnnInit"),
        ("\nvoid f(aclOpExecutor* e) {}\nint main() { f(0); }", "unsupported", "aclOpExecutor"),
        ("int main() {\n matmul_tiling::MatmulApiTiling t; }", "unsupported", "matmul_tiling"),
        ('\n#include "elsewhere.h"\nint main() {}', "unsupported", "elsewhere.h"),
        ("\n#error pick a scenario\nint main() {}", "compile-error", "pick a scenario"),
        ("int other();\nint main() { return other(); }", "unsupported", "`other()`"),
        ("\nint main() { if (true) {\n}", "compile-error", "never closed"),
    ],
)
def test_failed_builds(tmp_path, text, rule, words):
    outcome = run_program(save(tmp_path, text))
    [finding] = outcome.findings
    assert (finding.rule, finding.file, finding.line) == (rule, str(tmp_path / "demo.asc"), 2)
    assert words in finding.message
    assert outcome.status is None


@needs_compiler
def test_main_behind_an_undefined_macro(tmp_path):
    with pytest.raises(UsageError, match="-D"):
        run_program(save(tmp_path, "#ifdef DEMO\nint main() {}\n#endif"))


@needs_compiler
def test_cache_follows_includes_and_defines_but_not_kernel_bodies(tmp_path):
    def built(body, header, define):
        (tmp_path / "n.h").write_text(header)
        text = f"""#include "n.h"
            __global__ __vector__ void k() {{ {body} }}
            int main(int count, char**) {{ if (count > 5) k<<<1>>>(); return N; }}"""
        # Our own headers have template parameters called T.
        source = Source(save(tmp_path, text).path, Options(defines={"T": define}))
        return build(source.path, source.options).executable, run_program(source).status

    first = built("int a;", "#define N 3", "4")
    assert built("int b = 1; b += 2;", "#define N 3", "4") == first
    assert [first[1], built("", "#define N T", "4")[1], built("", "#define N T", "5")[1]] == [3, 4, 5]


@needs_compiler
def test_two_installs_share_a_cache(tmp_path, monkeypatch):
    """As a virtual environment and pre-commit's own do. A crash is never put on a line of the other's runtime."""
    monkeypatch.setenv("ASCINTERP_CACHE", str(tmp_path / "cache"))
    source = save(tmp_path, "int main() {\n throw 1; }")
    build(source.path, source.options)

    root, other = HEADERS.parents[1], tmp_path / "other" / "ascinterp"
    shutil.copytree(root / "ascinterp", other)
    shutil.copytree(HEADERS.parent, other / "fake_headers")
    command = [sys.executable, "-m", "ascinterp", "run", source.path, "--format", "json"]
    result = subprocess.run(command, cwd=other.parent, capture_output=True, text=True)
    [finding] = json.loads(result.stdout)["findings"]
    assert finding["rule"] == "host-failed"
    assert os.path.samefile(other.parent / finding["file"], source.path)


@needs_compiler
def test_host_code_may_name_anything_in_our_headers(tmp_path):
    """Pruning goes by spelling, so a local variable can keep any declaration of the SDK."""
    words = {word for path in HEADERS.parent.rglob("*.h") for word in re.findall(r"\b[A-Za-z]\w*", path.read_text())}
    listed = " ".join(sorted(word for word in words if not word.isupper() and not word.startswith(("ASC", "ACL"))))
    source = save(tmp_path, f"int main() {{ [[unknown::attribute({listed})]]; }}")
    assert [finding.rule for finding in run_program(source).findings] == ["no-launch"]


@needs_compiler
def test_file_saved_on_windows_in_an_odd_folder(tmp_path):
    text = "\ufeff".encode() + "// 算子\r\nint main() {\r\n  return aclrtFree((void*)8) != 0 ? 0 : 1;\r\n}".encode(
        "gbk"
    )
    source = save(tmp_path / 'my "算子" $folder', text)
    outcome = run_program(source)
    assert outcome.status == 0
    assert outcome.findings[0].location == (source.path, 3, 10)
