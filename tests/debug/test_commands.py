"""`ascinterp debug`, with its commands from a pipe."""

import json
import os
import pty
import random
import re
import select
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from debug_support import KERNEL, X, flags, line_of
from run_support import COMMAND
from why_support import PROGRAM

from ascinterp.cli import main

CORPUS = Path(__file__).parents[2] / "corpus"


def session(commands, words):
    """`@text@` stands for the line of the kernel that holds this text."""
    commands = re.sub("@(.*?)@", lambda found: str(line_of(found[1])), commands).replace("; ", "\n")
    return CliRunner().invoke(main, ["debug", *map(str, words)], input=commands, catch_exceptions=False)


@pytest.fixture
def debug(tmp_path):
    return lambda commands, **options: session(commands, [KERNEL, *flags(tmp_path, **options)])


def stops(result):
    return [int(line) for line in re.findall(r"^(?:.*: )?block .* at \S+:(\d+)$", result.output, re.MULTILINE)]


def printed(result):
    return dict(line.rsplit(" = ", 1) for line in result.output.splitlines() if " = " in line and " | " not in line)


def test_a_run_without_a_stop_ends_as_run_does(debug):
    result = debug("run")
    assert result.exit_code == 0
    assert result.output.startswith("core 0core 1\n`y` matches in 384 elements")


def test_breakpoints_and_conditions(debug):
    result = debug("break tiles.asc:@Tile(start);@ if t >= 2 && done == 1; run; p start; continue; print t; c")
    assert stops(result) == [line_of("Tile(start);")] * 2
    assert printed(result) == {"start": "192", "t": "3"}
    assert "breakpoint 1: block 1, in Process" in result.output and "ok: no findings" in result.output


@pytest.mark.parametrize(
    "place, text",
    [
        ("Tiles::Tile", "LocalTensor<float> in"),
        ("@void TwiceVf@", "RegTensor<float> v"),
        ("@   TILE);@", "DataCopy(in,"),
        ("@for (uint32_t t@ if t == 2", "for (uint32_t t"),
    ],
)
def test_where_a_breakpoint_lands(debug, place, text):
    result = debug(f"break {place}; run")
    assert stops(result) == [line_of(text)] and "cannot be tested" not in result.output


def test_stepping_into_a_vector_function_and_out(debug):
    result = debug("b @asc_vf_call@; run; step; next; next; next; backtrace; finish; next; finish; next")
    texts = ["asc_vf_call", "float> v;", "i < 2", "UpdateMask", "LoadAlign", "Adds(", None, "++done", "for (uint32_t t"]
    assert stops(result) == [line_of(text) if text else line_of("Adds(") + 1 for text in texts]
    assert re.findall(r"#\d (\w+)", result.output) == ["TwiceVf", "Tile", "Process", "tiles"]


def test_registers_masks_and_memory_inside_a_vector_function(debug):
    result = debug("b @Reg::Muls@ if i == 1; run; p v[3]; p live; p to[5]; p to[64]; next; p v[30:34]; p count")
    assert printed(result) == {
        "v[3]": str(X[67]),
        "live": "mask, 32 of 64 lanes: 0-31",
        "to[5]": "5",
        "to[64]": "?",
        "v[30:34]": "[94 95 0 0]",
        "count": "0",
    }


def test_back(debug):
    result = debug("b @++done@; run; c; p done; back; p done; back; back; back; p t; p y[96 * 2]; reverse; p done")
    texts = ["++done", "++done", "Tile(start);", "start = t", "for (uint32_t t", "++done", "printf"]
    assert stops(result)[:6] == [line_of(text) for text in texts[:6]]
    assert re.findall(r"^(?:done|t|y.*) = (.*)", result.output, re.MULTILINE)[:4] == ["1", "1", "0", "?"]
    assert result.output.count("core 0") == 1


def test_back_from_the_first_line_of_a_function_goes_to_its_call(debug):
    assert stops(debug("b Tile; run; back")) == [line_of("LocalTensor<float> in"), line_of("Tile(start);")]


EXPRESSIONS = {
    "shape": "{total = 384, low = 9, sides = [1 -2 3]}",
    "shape.sides[1] * 2u": "4294967292",
    "shape.sides[1:]": "[-2 3]",
    "this->mode": "Shifted",
    "(*this).done": "0",
    "TILE / 7 + -7 % 4": "10",
    "1 << 4 | 0x0f": "31",
    "(uint8_t)300": "44",
    "static_cast<half>(0.1f)": "0.099975586",
    "1.0f / 0": "inf",
    "t == 0 ? 1.5 : 2": "1.5",
    "false && 1 / 0": "false",
    "xGm[3]": "1.5",
    "xGm.GetValue(start + 4) > 1": "true",
    "xGm.GetSize()": "384",
    "x[382:]": "[191 191.5]",
    "*(x + 2)": "1",
    "((__gm__ uint32_t*)x)[2]": str(0x3F800000),
    "&x[4] - &x[1]": "3",
    "y[0] + 1": "?",
    "GetBlockIdx() + AscendC::GetBlockNum()": "2",
}


def test_expressions(debug):
    result = debug("b @Tile(start);@; run\n" + "\n".join(f"print {text}" for text in EXPRESSIONS))
    assert result.output.splitlines()[4:] == [f"{text} = {value}" for text, value in EXPRESSIONS.items()]


def test_a_name_means_what_it_does_on_that_line(debug):
    result = debug("b @printf@; b @op.Process@; run; p shadowed; c; p shadowed; step; p shadowed; frame 1; p n")
    assert re.findall("shadowed = (.*)", result.output) == ["2", "1"]
    assert "there is no `shadowed` here" in result.stderr and printed(result)["n"] == "384"


WRONG = {
    "print strat": "did you mean `start`?",
    "print __import__('os').system('touch made')": "cannot hold",
    "print start = 3": "cannot change anything",
    "print exit()": "cannot be called",
    "print x[384]": "outside 0:384",
    "print start / 0": "divides by zero",
    "print 1 << 99": "cannot be shifted",
    "print shape.totl": "did you mean `total`?",
    "print shape + 1": "is not a number",
    "print " + "(" * 200 + "1" + ")" * 200: "may nest",
    "print " + "1+" * 480 + "x[": "expected",
    "print " + "1?" * 200: "expected",
    "print": "takes an expression",
    "break 9999": "has no line 9999",
    "break 31 if (": "expected",
    "break a" + " " * 100_000 + "!": "takes [FILE:]LINE",
    "break 31 if": "needs an expression",
    "help prnt": "did you mean `print`?",
    "core 2": "numbered from 0 to 1",
    "frame x": "expected a number",
    "why t + 1": "takes one element",
    "next 3": "takes no argument",
    "contniue": "did you mean `continue`?",
}


def test_a_wrong_command_is_refused_and_the_session_goes_on(debug):
    result = debug("b @Tile(start);@; run\n" + "\n".join(WRONG) + "\nprint t")
    errors = result.stderr.splitlines()
    assert len(errors) == len(WRONG) and printed(result)["t"] == "0"
    assert [words for words, error in zip(WRONG.values(), errors, strict=True) if words not in error] == []


@pytest.mark.parametrize("name, text", [("Adds", "Adds("), ("Reg::Muls", "Muls("), ("AscendC::Reg::Muls", "Muls(")])
def test_a_breakpoint_on_an_sdk_call(debug, name, text):
    result = debug(f"break {name}; run; exit; continue")
    assert stops(result) == [line_of(text)]


def test_an_operand_is_worked_out_once(debug):
    offset = "(x + " * 28 + "3" + " - x)" * 28
    assert printed(debug(f"b @Tiles op@; run; p x[{offset}]")) == {f"x[{offset}]": str(X[3])}


def test_random_expressions_get_a_value_or_one_line(debug):
    rng = random.Random(7)
    atoms = "0 1 -1 96 4096 0x80000000 1e999 1.5f 09 nullptr in out xGm start done mode this ::y threadIdx"
    forms = "@+@ @-@ @/@ @%@ @<<@ @&&@ @?@:@ *@ &@ ~@ @[@] @[@:@] @[@,@] (half*)@ (int8_t)@ @.GetValue(@) @(@)"

    def made(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(atoms.split())
        return "(" + re.sub("@", lambda _: made(depth - 1), rng.choice(forms.split())) + ")"

    texts = [made(3) for _ in range(600)]
    result = debug("b @Adds(@; run; " + "; ".join(f"p {text}" for text in texts))
    values = [line for line in result.stdout.splitlines() if line.partition(" = ")[0] in texts]
    assert len(values) > 100 and len(values) + len(result.stderr.splitlines()) == len(texts)


def test_cores_pipes_flags_and_buffers(debug):
    result = debug("b @WaitFlag@; run; pipes; ub; core; core 1; delete; next; p GetBlockIdx(); core 0")
    assert f"flag MTE2_V id 0: set, by SetFlag at tiles.asc:{line_of('SetFlag')}" in result.output
    assert re.search(r"0x00200\.\.0x00400 .* out +512 B", result.output)
    assert "block 1: has not started" in result.output and "block 0 has ended" in result.output
    assert printed(result)["GetBlockIdx()"] == "1"


def test_it_stops_at_a_hang_and_shows_what_is_queued(debug):
    result = debug(
        "run; pipes",
        extra="WaitFlag<HardEvent::V_MTE3>(1);DataCopy(op.yGm,LocalTensor<float>(TPosition::VECCALC,512,8),8)",
    )
    assert result.exit_code == 1 and "error[wait-without-set]" in result.output
    assert re.search(r"MTE3 +waits for flag V_MTE3 id 1.*\n +then DataCopy", result.output)


def test_it_stops_at_an_error_with_the_variables_in_place(debug):
    result = debug("run; p start; back; p out[0]; c; c", shift=8)
    assert result.output.count("error[out-of-bounds]") == 2 and printed(result)["start"] == "288"
    assert stops(result)[0] == line_of("SHIFT") and printed(result)["out[0]"] == str(int(2 * X[288] + 1))
    assert result.exit_code == 1


def test_after_a_mismatch_it_can_say_why(debug):
    result = debug("run; p y[100]; why y[100]; c", golden="y = 2 * x")
    assert "stopped: the launch is over" in result.output and result.output.count("error[golden-mismatch]") == 1
    lines = [int(line) for line in re.findall(r"^#\d tiles.asc:(\d+)", result.output, re.MULTILINE)]
    texts = ["SHIFT", "Adds(", "StoreAlign", "Reg::Muls", "LoadAlign", "DataCopy(in"]
    assert lines == [line_of(text) for text in texts] and "x[100] = 50 (an input)" in result.output


def test_why_of_a_lane_and_of_a_variable(debug):
    result = debug("b @StoreAlign@ if GetBlockIdx() == 1; run; why v[2]; frame 2; why start")
    assert "from x[98] = 49 (an input)" in result.output and "start = 96, from t = 1" in result.output


def test_json_stays_alone_on_standard_output(tmp_path):
    result = session("b Tile; run; p start; delete; c", [KERNEL, *flags(tmp_path), "--format", "json", "--why", "y[1]"])
    assert json.loads(result.stdout)["why"][0]["value"] == 2 and "start = 0" in result.stderr


def test_a_bad_call_ends_the_session(tmp_path):
    result = session("run; help", [KERNEL, *flags(tmp_path), "--kernel", "nope"])
    assert result.exit_code == 2 and "backtrace" not in result.output


def test_an_operator():
    words = [CORPUS / "operators/mean_n", "--size", "T=float16", "--size", "n=65"]
    result = session("step; backtrace; continue", words)
    assert "#0 mean_n" in result.output and "`y` matches in 65 elements" in result.output


def test_a_program_goes_back_without_printing_twice(tmp_path):
    (tmp_path / "p.asc").write_text(PROGRAM)
    result = session("b 4 if i == 2; run; c; back; back; p ((float*)from)[5]; delete; c", [tmp_path / "p.asc"])
    assert result.exit_code == 0 and stops(result) == [4] * 4
    assert result.output.count("between") == 1 and printed(result)["((float*)from)[5]"] == "0"


THREADS = """#include "kernel_operator.h"
#include "simt_api/asc_simt.h"
__simt_vf__ inline void Flip(__gm__ float* x, __gm__ float* y, __ubuf__ float* shared) {
    uint32_t i = threadIdx.x;
    shared[i] = x[i];
    asc_syncthreads();
    y[i] = shared[7 - i];
}
__global__ __vector__ void flip(__gm__ float* x, __gm__ float* y) {
    __ubuf__ float shared[8];
    asc_vf_call<Flip>(dim3(8), x, y, shared);
    int after = 1;
}
"""


def test_threads(tmp_path):
    (tmp_path / "flip.asc").write_text(THREADS)
    words = [tmp_path / "flip.asc", "--arg", "x=float32[8] arange", "--arg", "y=float32[8] out"]
    commands = "b 11; run; step; next; next; p shared[0:2]; next; p shared[0:2]; b 7 if threadIdx.x == 5; c; bt"
    result = session(f"{commands}; thread 6; p i; why shared[2]; thread 5; back; delete; finish", words)
    assert stops(result) == [11, 4, 5, 6, 7, 7, 6, 7, 6, 12]
    assert re.findall(r"shared\[0:2\] = (.*)", result.output) == ["[0 ?]", "[0 1]"]
    assert "block 0, thread 5, in Flip" in result.output and printed(result)["i"] == "6"
    assert re.findall(r"#\d (\w+) at", result.output) == ["Flip", "flip"] and "x[2] = 2 (an input)" in result.output


def test_on_a_terminal_an_empty_line_steps_again(tmp_path):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "debug", str(KERNEL), *flags(tmp_path)]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "dumb"}
    ) as run:
        os.close(theirs)
        seen = ""
        for keys, awaited in (("", "(ascinterp)"), ("next\r", "Extent shape"), ("\r", "shadowed = 1"), ("quit\r", "")):
            os.write(ours, keys.encode())
            while awaited not in seen or (awaited and "(ascinterp)" not in seen[seen.index(awaited) :]):
                assert select.select([ours], [], [], 120)[0], seen
                seen += os.read(ours, 4096).decode()
    os.close(ours)
    assert run.returncode == 0
