"""`ascinterp dap`, in a process of its own and over the real protocol."""

import json
import subprocess
from contextlib import contextmanager
from itertools import count

from debug_support import KERNEL, X, flags, line_of
from run_support import COMMAND


class Editor:
    def __init__(self, process):
        self.process, self.events, self.output = process, [], []
        self._numbers = count(1)

    def _receive(self):
        header = self.process.stdout.readline()
        assert header.startswith(b"Content-Length: ") and self.process.stdout.readline() == b"\r\n", header
        message = json.loads(self.process.stdout.read(int(header.split()[1])))
        if message.get("event") == "output":
            self.output.append((message["body"]["category"], message["body"]["output"]))
        elif message["type"] == "event":
            self.events.append(message)
        return message

    def attempt(self, command, **arguments):
        number = next(self._numbers)
        data = json.dumps({"seq": number, "type": "request", "command": command, "arguments": arguments}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
        self.process.stdin.flush()
        while (message := self._receive()).get("request_seq") != number:
            pass
        return message

    def ask(self, command, **arguments):
        response = self.attempt(command, **arguments)
        assert response["success"], response
        return response["body"]

    def wait(self, name):
        while not self.events:
            self._receive()
        event = self.events.pop(0)
        assert event["event"] == name, (event, self.output)
        return event["body"]

    def start(self, args, breakpoints=(), program=KERNEL, **more):
        assert self.ask("initialize", adapterID="ascinterp")["supportsStepBack"]
        self.wait("initialized")
        self.ask("launch", program=str(program), args=args, **more)
        made = self.ask("setBreakpoints", source={"path": str(program)}, breakpoints=list(breakpoints))
        self.ask("configurationDone")
        return made["breakpoints"]

    def frames(self, thread):
        return self.ask("stackTrace", threadId=thread)["stackFrames"]

    def move(self, command, thread=1):
        """Gives the line that it comes to."""
        self.ask(command, threadId=thread)
        return self.frames(self.wait("stopped")["threadId"])[0]["line"]

    def children(self, parent, **paging):
        variables = self.ask("variables", variablesReference=parent["variablesReference"], **paging)["variables"]
        return {each["name"]: each for each in variables}

    def scopes(self, frame):
        return {each["name"]: each for each in self.ask("scopes", frameId=frame["id"])["scopes"]}

    def evaluate(self, text, frame):
        return self.ask("evaluate", expression=text, frameId=frame["id"], context="repl")["result"]


@contextmanager
def editor():
    with subprocess.Popen([*COMMAND, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Editor(process)
            process.stdin.close()
            assert process.wait() == 0
        finally:
            process.kill()


def test_a_whole_session(tmp_path):
    breakpoints = [{"line": line_of("Reg::Muls"), "condition": "GetBlockIdx() == 1 && i == 1"}, {"line": 9999}]
    with editor() as e:
        made = e.start(flags(tmp_path), breakpoints)
        assert [each["verified"] for each in made] == [True, False]
        stop = e.wait("stopped")
        assert (stop["reason"], stop["threadId"], stop["hitBreakpointIds"]) == ("breakpoint", 2, [made[0]["id"]])
        assert [each["name"] for each in e.ask("threads")["threads"]] == ["block 0", "block 1"]
        frames = e.frames(2)
        assert [each["name"] for each in frames] == ["TwiceVf", "Tile", "Process", "tiles"]
        assert (frames[0]["line"], frames[0]["source"]["path"]) == (line_of("Reg::Muls"), str(KERNEL))
        assert e.frames(1) == []

        local = e.children(e.scopes(frames[0])["Locals"])
        assert (local["i"]["value"], local["live"]["value"]) == ("1", "mask, 32 of 64 lanes: 0-31")
        assert local["v"]["indexedVariables"] == 64
        lanes = e.children(local["v"], filter="indexed", start=2, count=2)
        assert {name: float(each["value"]) for name, each in lanes.items()} == {"[2]": X[162], "[3]": X[163]}
        outer = e.scopes(frames[2])
        members = e.children(e.children(outer["Locals"])["this"])
        assert members["mode"]["value"] == "Shifted"
        assert e.children(outer["Pipes"])["MTE2"]["value"] == "idle, after 1 operation"
        assert set(e.children(outer["Arrays"])) == {"x", "y"} and len(e.children(outer["Buffers"])) == 2
        assert e.evaluate("shape.total / TILE", frames[2]) == "4"
        assert "x[162] = 81 (an input)" in e.evaluate("why v[2]", frames[0])
        assert "did you mean" in e.attempt("evaluate", expression="cuont", frameId=frames[0]["id"])["message"]

        assert e.move("next", 2) == line_of("StoreAlign")
        assert e.move("stepBack", 2) == line_of("Reg::Muls")
        assert e.move("stepOut", 2) == line_of("Adds(")
        assert e.move("stepBack", 2) == line_of("asc_vf_call")
        assert e.move("stepIn", 2) == line_of("float> v;")
        assert e.move("continue", 2) == e.move("continue", 2) == e.move("reverseContinue", 2) == line_of("Reg::Muls")
        assert e.evaluate("start", e.frames(2)[1]) == "96"

        e.ask("setBreakpoints", source={"path": str(KERNEL)}, breakpoints=[])
        e.ask("continue", threadId=2)
        assert e.wait("exited") == {"exitCode": 0}
        e.wait("terminated")
        assert [text for category, text in e.output if category == "stdout"] == ["core 0", "core 1"]
        assert "ok: no findings" in e.output[-1][1]
        e.ask("disconnect")


def test_errors_are_exceptions_and_a_goldens_printing_is_an_event(tmp_path):
    (tmp_path / "g.py").write_text("import os\ndef y(x):\n    print('hello')\n    os.write(1, b'raw')\n    return x\n")
    with editor() as e:
        e.start(flags(tmp_path, golden="g.py:y"), cwd=str(tmp_path))
        assert e.wait("stopped")["reason"] == "exception"
        assert e.ask("exceptionInfo", threadId=1)["exceptionId"] == "golden-mismatch"
        (frame,) = e.frames(1)
        assert frame["line"] == line_of("SHIFT") and e.evaluate("y[4]", frame) == "5"
        e.ask("continue", threadId=1)
        assert e.wait("exited") == {"exitCode": 1}
        assert any(text.startswith("hello") for _, text in e.output)


def test_pause_and_leaving_while_it_runs(tmp_path):
    with editor() as e:
        e.start(flags(tmp_path, extra="for (int spin = 0; n; ++spin) {}"), stopOnEntry=True)
        assert e.wait("stopped")["reason"] == "entry"
        e.ask("continue", threadId=1)
        e.ask("pause", threadId=1)
        assert e.wait("stopped")["reason"] == "pause"
        e.ask("continue", threadId=1)
        e.ask("disconnect")


def test_wrong_requests_get_an_answer(tmp_path):
    with editor() as e:
        for command, arguments, words in [
            ("stackTrace", {"threadId": 1}, "nothing has been launched"),
            ("launch", {}, "`program` must be a string"),
            ("launch", {"program": "nowhere.asc"}, "there is no file"),
            ("launch", {"program": str(KERNEL), "args": ["--bolcks"]}, "--bolcks"),
            ("launch", {"program": str(KERNEL), "cwd": "a\0b"}, "cannot hold a NUL"),
            ("launch", {"program": str(KERNEL), "args": ["--html", "\ud800"]}, "cannot hold a NUL"),
            ("setBreakpoints", {"source": 3}, "`source` must be an object"),
            ("disassemble", {}, "not supported"),
        ]:
            assert words in e.attempt(command, **arguments)["message"]
        e.start([*flags(tmp_path), "--kernel", "nope"])
        assert e.wait("exited") == {"exitCode": 2}
        assert "nope" in e.output[-1][1]


def test_other_input_is_refused():
    done = subprocess.run([*COMMAND, "dap"], input=b"run\n", capture_output=True)
    assert done.returncode == 2 and b"not the Debug Adapter Protocol" in done.stderr
