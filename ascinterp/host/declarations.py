"""Splits tokens into declarations and finds what each declares. It reads shapes only, and knows no types."""

from dataclasses import dataclass, field

from ascinterp.host.tokens import Tokens

CLASS_KEYS = frozenset({"class", "struct", "union", "enum"})
# Their parentheses are not a function's parameters.
_SPECIFIERS = frozenset({"__attribute__", "alignas", "decltype", "noexcept", "throw", "__typeof__", "typeof", "asm"})


@dataclass(eq=False)
class HostDeclaration:
    start: int
    end: int = 0  # one past its last token
    names: set[str] = field(default_factory=set)  # empty for an operator and for what declares nothing
    owner: str = ""  # the `Foo` of `void Foo::bar()`
    words: set[str] = field(default_factory=set)  # keywords and names outside all brackets and initialisers
    marks: set[str] = field(default_factory=set)  # qualifiers such as "aicore", outside all brackets
    name_at: int = -1  # a function's name
    parameters: int = -1  # a function's `(`
    body: int = -1  # a function's `{`
    has_variable: bool = False
    members: list["HostDeclaration"] = field(default_factory=list)


class HostOutline:
    """The declarations at namespace scope, in every namespace."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.namespaces: set[str] = set()
        self._no_templates_before = 0  # where a failed search for `>` ended, so that none is repeated
        self.declarations = self._split(0, len(tokens.text) - 1)

    def _split(self, index: int, end: int) -> list[HostDeclaration]:
        text = self.tokens.text
        found = []
        while index < end:
            if text[index] in (";", "}"):
                index += 1
            elif text[index] in ("public", "protected", "private") and text[index + 1] == ":":
                index += 2
            elif (inside := self._enter_scope(index)) is not None:
                index = inside
            else:
                found.append(self._read(index, end))
                index = found[-1].end
        return found

    def _enter_scope(self, index: int) -> int | None:
        """The first token inside, if a namespace or an `extern "C"` block opens here."""
        text = self.tokens.text
        if text[index] == "extern" and text[index + 1].startswith('"') and text[index + 2] == "{":
            return index + 3
        index += text[index] == "inline"
        if text[index] != "namespace":
            return None
        start = index = index + 1
        while self.tokens.is_name(index) or text[index] == "::":
            index += 1
        if text[index] != "{":
            return None
        self.namespaces.update(text[start:index])
        return index + 1

    def _step(self, index: int) -> int:
        """The next token outside brackets and template arguments."""
        if index >= self._no_templates_before and self.tokens.opens_template(index):
            close, found = self.tokens.template_end(index)
            if found:
                return close + 1
            self._no_templates_before = close
        return self.tokens.after(index)

    def _read(self, start: int, end: int) -> HostDeclaration:
        tokens, text = self.tokens, self.tokens.text
        declaration = HostDeclaration(start)
        name = -1  # the latest name, which the next `(`, `=`, `,` or `;` shows to be the declared one
        index = start
        while index < end and text[index] not in (";", "}"):
            word = text[index]
            if mark := tokens.mark(index):
                declaration.marks.add(mark)
            elif word in _SPECIFIERS and text[index + 1] == "(":
                index += 1
            elif word in CLASS_KEYS:
                index, name = self._read_class(declaration, index, end), -1
                continue
            elif word == "operator":
                index += 3 if text[index + 1] == "(" else 1
                while index < end and text[index] not in ("(", ";", "}"):
                    index = tokens.after(index)
                declaration.words.add(word)
                return self._read_function(declaration, index, end)
            elif word == "(" and text[index + 1] in ("*", "&"):  # as in `void (*name)(int)`
                self._declare(declaration, tokens.partner[index] - 1)
                index, name = tokens.after(index), -1
                continue
            elif word == "(" and name >= 0 and not text[index + 1].startswith(tuple("0123456789\"'")):
                declaration.name_at = name
                declaration.names.add(text[name])
                return self._read_function(declaration, index, end)
            elif word in ("=", ",", "(", "{") or (word == "[" and text[index + 1] != "["):
                self._declare(declaration, name)
                name = -1
                while word == "=" and index < end and text[index] not in (",", ";", "}"):
                    index = self._step(index)
                if word == "=":
                    continue
            elif tokens.is_name(index):
                if name >= 0 and text[index - 1] in ("::", "~"):
                    declaration.owner = text[name] if text[index - 1 - (text[index - 1] == "~")] == "::" else ""
                else:
                    declaration.owner = ""
                declaration.words.add(word)
                name = index
            index = self._step(index)
        self._declare(declaration, name)
        return self._finish(declaration, index, end)

    def _finish(self, declaration: HostDeclaration, index: int, end: int) -> HostDeclaration:
        declaration.end = min(end, index + (self.tokens.text[index] == ";"))
        return declaration

    def _declare(self, declaration: HostDeclaration, name: int) -> None:
        if name >= 0 and self.tokens.is_name(name):
            declaration.names.add(self.tokens.text[name])
            declaration.has_variable = declaration.words.isdisjoint(("using", "typedef", "namespace", "extern"))

    def _read_class(self, declaration: HostDeclaration, index: int, end: int) -> int:
        """Read from a class key to the end of the definition. If there is none here, only step over the key."""
        tokens, text = self.tokens, self.tokens.text
        key = index
        name = ""
        while index < end and text[index] not in ("{", ":", ";", "}"):
            if text[index] in _SPECIFIERS and text[index + 1] == "(":
                index += 1
            elif tokens.is_name(index) and text[index] not in CLASS_KEYS and text[index] != "final":
                if name and text[index - 1] != "::":
                    return index  # as in `struct stat info`
                name = text[index]
            elif text[index] in ("*", "&", "(", "=", ","):
                return index
            index = self._step(index)
        while index < end and text[index] not in ("{", ";", "}"):
            index = self._step(index)
        declaration.words.add(text[key])
        if name:
            declaration.names.add(name)
        if text[index] != "{":
            return index
        close = tokens.partner[index]
        if text[key] != "enum":
            declaration.members += self._split(index + 1, close)
        elif text[key + 1] not in CLASS_KEYS:
            declaration.names.update(text[i] for i in range(index + 1, close) if text[i - 1] in ("{", ","))
        return close + 1

    def _read_function(self, declaration: HostDeclaration, index: int, end: int) -> HostDeclaration:
        """Read from a function's parameters to its end."""
        tokens, text = self.tokens, self.tokens.text
        declaration.parameters = index
        in_initialisers = False
        while index < end and text[index] not in (";", "}"):
            in_initialisers |= text[index] == ":"
            if mark := tokens.mark(index):
                declaration.marks.add(mark)
            elif text[index] == "{" and not (in_initialisers and text[index - 1] not in (")", "}", "...")):
                declaration.body = index
                index = tokens.after(index)
                while text[index] == "catch" and text[index + 1] == "(" and text[tokens.after(index + 1)] == "{":
                    index = tokens.after(tokens.after(index + 1))
                declaration.end = min(index, end)
                return declaration
            index = self._step(index)
        return self._finish(declaration, index, end)
