"""Recognises the epilogue classes of a source, and follows each through two tiles."""

from functools import cached_property
from typing import NamedTuple

from ascinterp import ir
from ascinterp.frontend.classes import Class, Method, classes_in
from ascinterp.frontend.source import checked_name
from ascinterp.lexer import regex
from ascinterp.lint_rules.epilogues.sampling import SampledTrace, sample
from ascinterp.lint_rules.program import Program

MOST_INSTANCES = 4  # of one class template
CONTRACT_MEMBERS = ("Params", "InitParams", "Init", "GetTensor")
SUB_BLOCK = "system.GetSubBlockIdx"
CONTEXT_FIELDS = {"groupIdx", "prefixM"}
_SHAPE = regex(r"AscendC::Std::tuple<(?:[\w ]+, ){3}[\w ]+>")


def is_context(type: ir.Type) -> bool:
    names = {field.name for field in type.named_fields()} if isinstance(type, ir.Struct) else set()
    return "mOffset" in names and not names.isdisjoint(CONTEXT_FIELDS)


def is_offset(type: ir.Type) -> bool:
    return isinstance(type, ir.Scalar) and type.kind in ("int", "uint")


class Epilogue(NamedTuple):
    declared: Class
    operators: list[Method]

    @property
    def takes_only_offsets(self) -> bool:
        return all(len(method.parameters) > 1 and is_offset(method.parameters[1]) for method in self.operators)

    def is_named_by(self, type_name: str) -> bool:
        return type_name.replace("(anonymous namespace)::", "").partition("<")[0] == self.declared.name


class Life(NamedTuple):
    """One class, from its construction to its end, on each AIV."""

    epilogue: Epilogue
    traces: tuple[SampledTrace, SampledTrace]


class Epilogues:
    """What the rules share. `of` gives the same one for the same program."""

    def __init__(self, program: Program) -> None:
        self._source, self._chip, self._named = program.source, program.chip, program.epilogues
        self._operators = [
            function
            for function in program.functions
            if function.name == "operator()" and "vec_scope" not in function.qualifiers
        ]
        self.found: list[Epilogue] = []
        if any("lambda" not in each.qualifiers for each in self._operators):
            candidates = (Epilogue(each, each.overloads("operator()")) for each in classes_in(program.unit))
            self.found = [
                each for each in candidates if any(map(_takes_tile, each.operators)) and self.functions_of(each)
            ]

    @classmethod
    def of(cls, program: Program) -> "Epilogues":
        if not isinstance(made := program.derived.get(cls), cls):
            made = program.derived[cls] = cls(program)
        return made

    def is_meant(self, epilogue: Epilogue) -> bool:
        """A call operator that fits might be chance, so the class must show another part of the contract too."""
        declared, functions = epilogue.declared, self.functions_of(epilogue)
        if declared.has_bases or not declared.members.isdisjoint(CONTRACT_MEMBERS) or self._named_as(epilogue):
            return True
        if any(len(method.parameters) == 3 for method in epilogue.operators):  # it takes the flag's id
            return True
        operations = (each for function in functions for each in ir.walk(function.body))
        return any(isinstance(each, ir.Intrinsic) and each.op == SUB_BLOCK for each in operations)

    def functions_of(self, epilogue: Epilogue) -> list[ir.Function]:
        """Its call operators: the instantiations, or else the template."""
        return [each for each in self._operators if epilogue.is_named_by(each.qualified_name.rpartition("::")[0])]

    @cached_property
    def lives(self) -> list[Life]:
        """A second parse instantiates each class, as a kernel would."""
        instances = [
            (epilogue, name) for epilogue in filter(self.is_meant, self.found) for name in self._instances(epilogue)
        ]
        if not instances:
            return []
        code = "".join(
            f"__aicore__ void __asc_life{index}"
            f"({name}::Params params, EpilogueDriver::Context<{name}> tile, int64_t size)"
            f" {{ EpilogueDriver::TwoTiles<{name}>(params, tile, size); }}\n"
            for index, (_, name) in enumerate(instances)
        )
        unit = self._source.followed_by(code, "epilogue/contract.h").unit()
        functions = {function.name: function for function in unit.functions}
        lives = []
        for index, (epilogue, _) in enumerate(instances):
            function = functions.get(f"__asc_life{index}")
            if function and (first := sample(function, self._chip, 0, 0)):
                lives += [Life(epilogue, (first, second)) for second in [sample(function, self._chip, 0, 1)] if second]
        return lives

    def _named_as(self, epilogue: Epilogue) -> list[str]:
        """What the case files call it."""
        name = f"::{epilogue.declared.name}"
        return [each for each in self._named if name.endswith("::" + each.partition("<")[0].strip().lstrip(":"))]

    def _instances(self, epilogue: Epilogue) -> list[str]:
        name = epilogue.declared.name
        if not epilogue.declared.is_template:
            return [name]
        made = (each for each in self.functions_of(epilogue) if "template" not in each.qualifiers)
        names = dict.fromkeys(each.qualified_name.rpartition("::operator()")[0] for each in made)
        named = [name + checked_name(each)[2] for each in self._named_as(epilogue) if "<" in each]
        return [*named, *list(names)[:MOST_INSTANCES]] or [f"{name}<>", f"{name}<float>"]


def _takes_tile(method: Method) -> bool:
    if len(method.parameters) not in (2, 3) or not _SHAPE.fullmatch(method.parameters[0].name):
        return False
    place = method.parameters[1]
    return is_offset(place) or is_context(place) or "type-parameter" in place.name or "TileContext" in place.name
