"""Talks to `ascinterp lsp` over its pipes, as an editor does."""

import json
import subprocess
import sys
from itertools import count


class Client:
    def __init__(self, folder, *flags):
        command = [sys.executable, "-P", "-m", "ascinterp", "lsp", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder)
        self.published = {}  # the last diagnostics of each URI
        self._numbers = count(1)
        self.request("initialize", processId=None, rootUri=None, capabilities={})
        self.notify("initialized")

    def notify(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params, **({"id": id} if id else {})}
        body = json.dumps(message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method, **params):
        self.notify(method, id := next(self._numbers), **params)
        return self.wait_for(lambda message: message.get("id") == id)["result"]

    def wait_for(self, is_wanted):
        while True:
            headers = dict(line.decode().split(": ") for line in iter(self.process.stdout.readline, b"\r\n"))
            message = json.loads(self.process.stdout.read(int(headers["Content-Length"])))
            if message.get("method") == "textDocument/publishDiagnostics":
                self.published[message["params"]["uri"]] = message["params"]["diagnostics"]
            if is_wanted(message):
                return message

    def type(self, path, text):
        """Opens or changes a document, and returns the version."""
        document = {"uri": path.as_uri(), "version": next(self._numbers)}
        if path.as_uri() in self.published:
            self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        else:
            self.notify("textDocument/didOpen", textDocument={**document, "languageId": "cpp", "text": text})
            self.published[path.as_uri()] = []
        return document["version"]

    def diagnostics(self, path, version=None):
        """The next ones for that file, or those for that version of it."""

        def is_wanted(message):
            params = message.get("params", {})
            return params.get("uri") == path.as_uri() and version in (None, params.get("version"))

        return self.wait_for(is_wanted)["params"]["diagnostics"]

    def check(self, path, text):
        return self.diagnostics(path, self.type(path, text))

    def close(self):
        self.request("shutdown")
        self.notify("exit")
        self.process.communicate(timeout=60)
        return self.process.returncode
