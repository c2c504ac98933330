"""Deletes device code, then the declarations that host code never names: they may need the vendor's headers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ascinterp.host.declarations import HostDeclaration, HostOutline

_NOT_DEVICE = ("global", "host", "space:", "workspace", "handle", "packed:")
# The language or the standard library calls these without the program naming them.
_CALLED_UNSEEN = frozenset({"main", "begin", "end", "swap", "get"})


def is_kernel(declaration: HostDeclaration) -> bool:
    return "global" in declaration.marks and declaration.parameters >= 0


def prune(outlines: Sequence[HostOutline]) -> set[str]:
    """Leave what main() needs, with the kernels' bodies emptied. Returns the names of the device functions."""
    device_functions: set[str] = set()
    reaches = [_Reach(each, _delete_device_code(each, each.declarations, device_functions)) for each in outlines]
    shared: set[str] = set()  # what one source names, another may define
    while fresh := set().union(*(reach.mentioned for reach in reaches)) - shared:
        shared |= fresh
        for reach in reaches:
            reach.need(fresh)
    for reach in reaches:
        for declaration in reach.declarations:
            if declaration not in reach.needed:
                reach.tokens.delete(declaration.start, declaration.end)
    return device_functions


def _is_device_only(declaration: HostDeclaration) -> bool:
    marks = declaration.marks
    if declaration.parameters < 0 or "global" in marks:
        return False
    if any(mark.startswith("op:") for mark in marks):
        return True
    if "host" in marks or "constexpr" in declaration.words:
        return False
    return any(not mark.startswith(_NOT_DEVICE) for mark in marks)


def _delete_device_code(
    outline: HostOutline, declarations: list[HostDeclaration], names: set[str]
) -> list[HostDeclaration]:
    tokens = outline.tokens
    left = []
    for declaration in declarations:
        if _is_device_only(declaration):
            tokens.delete(declaration.start, declaration.end)
            names |= declaration.names
            continue
        if is_kernel(declaration) and declaration.body >= 0:
            tokens.delete(declaration.body + 1, tokens.partner[declaration.body])
        _delete_device_code(outline, declaration.members, names)
        left.append(declaration)
    return left


class _Reach:
    """Follows names from main(). Scopes are ignored, so it may keep too much but not too little."""

    def __init__(self, outline: HostOutline, declarations: list[HostDeclaration]) -> None:
        self.outline = outline
        self.tokens = outline.tokens
        self.declarations = declarations
        self.needed: set[HostDeclaration] = set()
        self.mentioned: set[str] = set()  # by those that are needed
        self._by_name: dict[str, list[HostDeclaration]] = defaultdict(list)
        self._constant = {name for d in declarations if "constexpr" in d.words or "enum" in d.words for name in d.names}
        self._defined = {name for d in declarations if d.body >= 0 or d.members for name in d.names} - self._constant
        self._declared = {name for d in declarations if not self._is_using(d) for name in d.names}

        roots = [declaration for declaration in declarations if self._file(declaration)]
        self._follow(roots)
        self.need(_CALLED_UNSEEN)

    def need(self, names: Iterable[str]) -> None:
        self._follow([declaration for name in names for declaration in self._by_name.pop(name, ())])

    def _is_using(self, declaration: HostDeclaration) -> bool:
        text = self.tokens.text
        return text[declaration.start] == "using" and text[min(declaration.start + 2, declaration.end)] != "="

    def _file(self, declaration: HostDeclaration) -> bool:
        """File a declaration under the names that make it needed. True if it is needed regardless."""
        names = declaration.names
        if self._is_using(declaration):
            # `using AscendC::printf` must go with the function, and `using namespace matmul` has no namespace.
            if "std" in declaration.words:
                return True
            if "namespace" in declaration.words:
                return names <= self.outline.namespaces
            names = names & self._declared
        elif declaration.owner and declaration.owner not in self.outline.namespaces and declaration.owner != "std":
            names = {declaration.owner}
        elif "operator" in declaration.words or self._specialises_library(declaration):
            # Nothing names these. They go with the types in their heads.
            head_end = declaration.body if declaration.body >= 0 else declaration.end
            names = self._mentions(declaration.start, head_end) & self._declared - declaration.names
            if not names:
                return True
        for name in names:
            self._by_name[name].append(declaration)
        return self._acts_at_start_up(declaration)

    def _specialises_library(self, declaration: HostDeclaration) -> bool:
        text = self.tokens.text
        return text[declaration.start : declaration.start + 3] == ["template", "<", ">"] and bool(declaration.members)

    def _acts_at_start_up(self, declaration: HostDeclaration) -> bool:
        """Whether making a variable may run host code, even though nothing uses the variable."""
        text = self.tokens.text
        if declaration.body >= 0:
            head = text[declaration.start : declaration.parameters]
            return "__attribute__" in head and ("constructor" in head or "destructor" in head)
        if not declaration.has_variable or not declaration.words.isdisjoint(("constexpr", "template")):
            return False
        if any(self.tokens.mark(index) for index in range(declaration.start, declaration.end)):
            return False
        mentions = self._mentions(declaration.start, declaration.end)
        return "const" not in declaration.words or "return" in mentions or not mentions.isdisjoint(self._defined)

    def _mentions(self, start: int, end: int) -> set[str]:
        text, edits = self.tokens.text, self.tokens.edits
        return {
            text[index]
            for index in range(start, end)
            if index not in edits
            and (text[index - 1] not in (".", "->") or text[index - 2] == ")")  # but `f() -> Type` counts
            and (text[index - 1] != "::" or text[index - 2] != "std")
        }

    def _follow(self, work: list[HostDeclaration]) -> None:
        while work:
            declaration = work.pop()
            if declaration not in self.needed:
                self.needed.add(declaration)
                for name in self._mentions(declaration.start, declaration.end):
                    self.mentioned.add(name)
                    work += self._by_name.pop(name, ())
