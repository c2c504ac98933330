"""The language server, over its real protocol."""

import random

import pytest
from lsp_client import Client

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void scale(__gm__ float* x, __gm__ float* y)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
    SetFlag<HardEvent::MTE3_MTE2>(1);
    for (int at = 0; at < 256; at += 64) {
        WaitFlag<HardEvent::MTE3_MTE2>(1);
        DataCopy(tile, xGm[at], 64);
        SetFlag<HardEvent::MTE2_V>(0);
        WaitFlag<HardEvent::MTE2_V>(0);
        Muls(tile, tile, 2.0f, 64);
        SetFlag<HardEvent::V_MTE3>(0);
        WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(yGm[at], tile, 64);
        SetFlag<HardEvent::MTE3_MTE2>(1);
    }
    WaitFlag<HardEvent::MTE3_MTE2>(1);
}
"""
LINES = KERNEL.splitlines(keepends=True)


def without(*numbers):
    return "".join(line for number, line in enumerate(LINES) if number not in numbers)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for module in ("ascinterp", "multiprocessing", "json"):
        (folder / f"{module}.py").write_text("open('was-run', 'w')")
    client = Client(folder, "-D", "FROM_FLAG=3")
    yield client
    assert client.close() == 0
    assert not (folder / "was-run").exists()


@pytest.fixture
def path(client, tmp_path):
    """Never on the disk."""
    yield tmp_path / "核 函数.asc"
    for uri in list(client.published):
        client.notify("textDocument/didClose", textDocument={"uri": uri})
    client.published.clear()


def codes(diagnostics):
    return [each["code"] for each in diagnostics]


def span(line, start, end):
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


def actions(client, path, diagnostic):
    place = {"textDocument": {"uri": path.as_uri()}, "range": diagnostic["range"]}
    return client.request("textDocument/codeAction", **place, context={"diagnostics": [diagnostic]})


def applied(text, action):
    [[edit]] = action["edit"]["changes"].values()
    lines = text.splitlines(keepends=True)
    start, end = (
        len("".join(lines[: at["line"]])) + at["character"] for at in map(edit["range"].get, ("start", "end"))
    )
    return text[:start] + edit["newText"] + text[end:]


def test_a_finding_comes_and_goes_as_the_user_types(client, path):
    assert client.check(path, KERNEL) == []
    [race] = client.check(path, without(12, 13).replace("Muls", "/* 乘😀 */ Muls"))
    assert (race["code"], race["severity"], race["range"]) == ("pipe-race", 1, span(12, 18, 22))  # in UTF-16
    assert "help: between the two" in race["message"]
    assert [each["location"] for each in race["relatedInformation"]] == [
        {"uri": path.as_uri(), "range": span(11, 8, 16)}
    ]
    place = {"textDocument": {"uri": path.as_uri()}}
    hover = client.request("textDocument/hover", **place, position=race["range"]["start"])
    assert hover["contents"]["value"].startswith("## pipe-race")
    assert client.request("textDocument/hover", **place, position={"line": 0, "character": 0}) is None
    assert client.check(path, KERNEL) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("lost", "rule"), [(8, "wait-without-set"), (12, "wait-without-set"), (20, "flag-leak")])
def test_a_quick_fix_puts_a_lost_line_back(client, path, lost, rule, newline):
    text = without(lost).replace("\n", newline)
    [diagnostic] = client.check(path, text)
    assert diagnostic["code"] == rule
    assert applied(text, actions(client, path, diagnostic)[0]) == KERNEL.replace("\n", newline)


@pytest.mark.parametrize(
    "text",
    [
        without(15, 16),
        KERNEL.replace("Muls(tile", "Mulss(tile"),
        without(1, 12, 13).replace("{\n", "{\n    using namespace ::AscendC;\n", 1),
    ],
)
def test_each_action_leaves_no_finding(client, path, text):
    [diagnostic] = client.check(path, text)
    fix, silence = actions(client, path, diagnostic)
    assert "NOLINT" not in applied(text, fix)
    assert client.check(path, applied(text, fix)) == client.check(path, applied(text, silence)) == []


def test_no_fix_is_offered_that_would_not_help(client, path):
    text = KERNEL.replace("SetFlag<HardEvent::MTE2_V>(0);", "if (at) SetFlag<HardEvent::MTE2_V>(0);")
    text = text.replace("    SetFlag<HardEvent::MTE3_MTE2>(1);\n    for", "    SetFlag<HardEvent::MTE3_MTE2>(1);for")
    text = text.replace("if (at)", "if (at != 64)")
    [diagnostic] = client.check(path, text)
    assert [each["title"] for each in actions(client, path, diagnostic)] == ["Silence wait-without-set on this line"]


def test_an_unsaved_header_reaches_its_includer(client, path):
    header = path.with_name("sizes.h")
    header.write_text("constexpr int ID = 1;\n")
    assert client.check(path, '#include "sizes.h"\n' + KERNEL.replace("MTE2>(1)", "MTE2>(ID)")) == []
    client.type(header, "constexpr int ID = 3 * FROM_FLAG;\n")
    assert set(codes(client.diagnostics(path))) == {"event-id-range"}
    client.notify("textDocument/didClose", textDocument={"uri": header.as_uri()})
    assert client.diagnostics(path) == []


def test_the_configuration_applies_and_its_faults_are_shown(client, path):
    configuration = path.with_name("ascinterp.toml")
    configuration.write_text('[rules]\npipe-race = "warning"\n')
    assert [each["severity"] for each in client.check(path, without(12, 13))] == [2]
    configuration.write_text("[rule]\n")
    client.notify("textDocument/didSave", textDocument={"uri": path.as_uri()})
    [problem] = client.diagnostics(path)
    assert "there is no setting `rule`" in problem["message"]


def test_half_typed_source(client, path):
    rng = random.Random(19)
    cuts = [sorted(rng.sample(range(len(KERNEL)), 2)) for _ in range(6)]
    for text in ("", "\0\ud800", *(KERNEL[:start] + KERNEL[end:] * (end % 2) for start, end in cuts)):
        assert not any("not checked" in each["message"] for each in client.check(path, text)), text
    for end in range(0, len(KERNEL), 7):  # faster than they can be checked
        client.type(path, KERNEL[:end])
    assert client.check(path, KERNEL) == []


def test_a_folder_is_not_searched(client, path):
    (path.parent / "k.asc").write_text(without(13))
    (diagnostic,) = client.check(path.parent, KERNEL)
    assert "not that of a file" in diagnostic["message"]


def test_unsaved_text_has_the_limit_of_a_file(client, path):
    (diagnostic,) = client.check(path, KERNEL + " " * (16 << 20))
    assert "limit of 16 MB" in diagnostic["message"]
