"""Turns a preprocessed Ascend C file into plain C++ that asks ascinterp to run its kernels."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ascinterp.findings import Location
from ascinterp.host.declarations import CLASS_KEYS, HostDeclaration, HostOutline
from ascinterp.host.prune import is_kernel, prune
from ascinterp.host.stop import Stop
from ascinterp.host.tokens import Tokens, locate

TAG = "__ascinterp_tag"

_ACL_HEADERS = ("acl/acl.h", "acl/acl_prof.h")
_BUILT_IN_TYPES = frozenset({"bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "void"})
_NOT_TYPES = CLASS_KEYS | {"const", "volatile", "typename", "__restrict", "__restrict__"}
_BEFORE_EXPRESSIONS = frozenset({"return", "else", "do", "if", "while", "for", "switch", "constexpr"})


class HostSite(NamedTuple):
    """A launch, a kernel or an ACL call. The program's requests name it by its index."""

    file: str
    line: int
    word: str
    variable: str = ""  # the last name in a call's first argument, such as the `x` of `aclrtMalloc((void**)&x, ...)`
    source: str = ""  # the file that was compiled; `file` may be one of its headers

    @property
    def location(self) -> Location:
        return locate(self.file, self.line, self.word)


class RewrittenHost(NamedTuple):
    text: str
    sites: list[HostSite]  # the first is main(); empty if there is none
    device_functions: set[str]
    literals: list[HostSite]  # the strings that it may print
    other_texts: list[str]  # of the other sources


def extract_host_code(
    preprocessed: str, path: str, kernels: Collection[str] = (), others: Mapping[str, str] = {}
) -> RewrittenHost:
    """`kernels` names functions that are kernels, though the text may only declare them, or not mark them.

    `others` has the preprocessed text of the program's other sources, by path.
    """
    outlines = {each: HostOutline(Tokens(text, each)) for each, text in {path: preprocessed, **others}.items()}
    mains = [
        HostSite(*outline.tokens.places[declaration.name_at], "main")
        for outline in outlines.values()
        for declaration in outline.declarations
        if declaration.names == {"main"} and declaration.body >= 0 and not declaration.marks
    ]
    if not mains:
        return RewrittenHost("", [], set(), [], [])
    functions = (each for each in outlines[path].declarations if each.parameters >= 0 and not each.owner)
    named = [function for function in functions if not function.names.isdisjoint(kernels)]
    for declaration in named:
        declaration.marks.add("global")
    device_functions = prune([*outlines.values()])
    sites = mains[:1]
    literals: list[HostSite] = []
    for each, outline in outlines.items():
        rewriter = _Rewriter(outline, each, sites, literals)
        rewriter.stub_undefined(named if each == path else [])
        rewriter.rewrite()
    text, *other_texts = (outline.tokens.render() for outline in outlines.values())
    return RewrittenHost(text, sites, device_functions, literals, other_texts)


class _Rewriter:
    def __init__(self, outline: HostOutline, path: str, sites: list[HostSite], literals: list[HostSite]) -> None:
        self.outline = outline
        self.tokens = outline.tokens
        self.path = path
        self.sites = sites  # all sources of a program add to these two
        self.literals = literals
        self.served = {name for d in outline.declarations if self._is_acl(d) for name in d.names}

    def _is_acl(self, declaration: HostDeclaration) -> bool:
        return declaration.body >= 0 and self.tokens.places[declaration.start][0].endswith("acl/acl.h")

    def add_site(self, index: int, variable: str = "") -> int:
        self.sites.append(HostSite(*self.tokens.places[index], self.tokens.text[index], variable, self.path))
        return len(self.sites) - 1

    def rewrite(self) -> None:
        tokens = self.tokens
        for declaration in self.outline.declarations:
            if declaration.body < 0 or tokens.is_deleted(declaration.start):
                continue
            if is_kernel(declaration):
                self._stub(declaration)
            elif tokens.places[declaration.start][0].endswith(_ACL_HEADERS) and "inline" not in declaration.words:
                tokens.surround(declaration.start, before="inline ")  # each source has its own copy
        live = [index for index in range(len(tokens.text)) if index not in tokens.edits]
        for index in live:
            text = tokens.text[index]
            if tokens.mark(index):
                tokens.delete(index, index + 1)
            elif text == "<<<" and tokens.text[index - 1] != "operator":
                self._launch(index)
            elif text in self.served and tokens.text[index + 1] == "(":
                self._acl_call(index)
            elif text.startswith('"'):
                self.literals.append(HostSite(*tokens.places[index], text))

    def stub_undefined(self, kernels: list[HostDeclaration]) -> None:
        defined = {name for kernel in kernels if kernel.body >= 0 for name in kernel.names}
        for kernel in kernels:
            if not kernel.names <= defined and not self.tokens.is_deleted(kernel.start):
                defined |= kernel.names
                self._stub(kernel)

    def _stub(self, kernel: HostDeclaration) -> None:
        """Give an emptied kernel a body that sends its identity and its parameters."""
        tokens = self.tokens
        site = self.add_site(max(kernel.name_at, kernel.start))
        parameters = enumerate(self._parameters(kernel.parameters))
        names = "".join(f", {self._parameter_name(part, position)}" for position, part in parameters)
        body = f" struct {TAG} {{}}; ::ascinterp::Launch::send({site}, typeid({TAG}){names}); "
        if "aicpu" in kernel.marks:
            body += "return {}; "
        if kernel.body >= 0:
            tokens.surround(kernel.body, after=body)
        else:
            tokens.surround(kernel.end - 1, before=f" {{{body}}}")

    def _parameters(self, opener: int) -> list[list[int]]:
        """Each parameter's tokens outside brackets, without its default. A template's `>` stands for its arguments."""
        tokens, text = self.tokens, self.tokens.text
        parts: list[list[int]] = [[]]
        depth = 0
        in_default = False
        index = opener + 1
        while index < tokens.partner.get(opener, 0):
            depth += tokens.opens_template(index) - (text[index] == ">" and depth > 0)
            if depth == 0 and text[index] == ",":
                parts.append([])
                in_default = False
            elif depth == 0 and text[index] == "=":
                in_default = True
            elif depth == 0 and not in_default and not tokens.mark(index):
                parts[-1].append(index)
            index = tokens.after(index)
        return [part for part in parts if [text[index] for index in part] not in ([], ["void"])]

    def _parameter_name(self, part: list[int], position: int) -> str:
        """The parameter as an argument. One without a name is given one."""
        tokens, text = self.tokens, self.tokens.text
        bounds = next((i for i, index in enumerate(part) if i and text[index] == "["), len(part))
        *before, last = part[:bounds]
        expansion = "..." if any(text[index] == "..." for index in part) else ""
        has_type = any(tokens.is_name(index) and text[index] not in _NOT_TYPES for index in before)
        could_be_name = tokens.is_name(last) and text[last] not in _BUILT_IN_TYPES | _NOT_TYPES
        if has_type and could_be_name and text[last - 1] != "::":
            return text[last] + expansion
        name = f"__ascinterp_{position}"
        tokens.surround(tokens.after(last) - 1, after=f" {name}")
        return name + expansion

    def _launch(self, opener: int) -> None:
        """`k<T><<<c>>>(a)` becomes `(Launch(site, c), k<T>(a))`, so the compiler deduces and converts."""
        tokens, text = self.tokens, self.tokens.text
        start = self._callee_start(opener)
        arguments = self._arguments_of_launch(opener)
        site = self.add_site(next(at for at in range(start, opener + 1) if "::" not in text[at : at + 2]))
        # The configuration moves left of the callee, on to one line.
        inside = range(opener + 1, arguments - 3)
        configuration = "".join(
            (" " if tokens.space[index] else "") + text[index] for index in inside if not tokens.mark(index)
        )
        if "<<<" in (text[index] for index in inside):
            raise Stop("compile-error", "a launch inside the configuration of another", tokens.location(opener))
        tokens.delete(opener, arguments)
        tokens.surround(start, before=f"(::ascinterp::Launch({site}, {configuration}), ")
        tokens.surround(tokens.partner[arguments], after=")")

    def _arguments_of_launch(self, opener: int) -> int:
        """The `(` after `>>>`. It is the last in the statement, since a cast in the configuration may end alike."""
        tokens, text = self.tokens, self.tokens.text
        found = None
        index = opener + 1
        while text[index] not in (";", ")", "]", "}", "<<<", ""):
            if text[index] == "(" and index > opener + 4 and text[index - 3 : index] == [">"] * 3:
                found = index
            index = tokens.after(index)
        if found is None:
            help = "write `kernel<<<blocks, 0, stream>>>(arguments)`"
            raise Stop("compile-error", "this launch is incomplete", tokens.location(opener), help=help)
        return found

    def _callee_start(self, opener: int) -> int:
        """Walk back over a name such as `ns::k<T>`, or an expression such as `table[i]` or `(*pointer)`."""
        tokens, text = self.tokens, self.tokens.text
        start = opener
        while True:
            index = start - 1
            joined = start == opener or text[start] in ("::", ".", "->", "(", "[", "<")
            if tokens.is_deleted(index):
                break
            if text[index] in ("::", ".", "->", "template"):
                start = index
            elif joined and text[index] == ">":
                start = self._template_start(index, opener)
            elif joined and text[index] in (")", "]") and text[start] != "::":
                if text[tokens.partner[index] - 1] in _BEFORE_EXPRESSIONS - {"return", "else", "do"}:
                    break
                start = tokens.partner[index]
            elif joined and tokens.is_name(index) and text[index] not in _BEFORE_EXPRESSIONS:
                start = index
            else:
                break
        if start == opener:
            raise Stop("compile-error", "`<<<` must follow the name of a kernel", tokens.location(opener))
        return start

    def _template_start(self, index: int, opener: int) -> int:
        tokens, text = self.tokens, self.tokens.text
        depth = 0
        fallback = None
        while text[index] not in (";", "(", "[", "{", "<<<", ""):
            depth += (text[index] == ">") - tokens.opens_template(index)
            if depth == 0:
                return index
            if text[index] == "<":  # as in `k < 4 > <<<`
                fallback = index
            index = min(tokens.partner.get(index, index), index) - 1
        if fallback is None:
            raise Stop("compile-error", "`<<<` must follow the name of a kernel", tokens.location(opener))
        return fallback

    def _acl_call(self, index: int) -> None:
        """`f(a)` becomes `(at(site), f)(a)`, so that a finding can point at the call."""
        tokens, text = self.tokens, self.tokens.text
        start = index - (text[index - 1] == "::")
        before = text[start - 1]
        declares = before in ("*", ".", "->") or (tokens.is_name(start - 1) and before not in _BEFORE_EXPRESSIONS)
        if declares or tokens.is_deleted(index):
            return
        variable = ""
        argument = index + 2
        while text[argument] not in (",", ";", "") and argument < min(tokens.partner[index + 1], index + 40):
            if text[argument] == "[":
                argument = tokens.partner[argument]
            elif tokens.is_name(argument):
                variable = text[argument]
            argument += 1
        tokens.surround(start, before=f"(::ascinterp::at({self.add_site(index, variable)}), ")
        tokens.surround(index, after=")")
