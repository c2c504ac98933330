"""One name for each thing: no two modules define a type of the same name."""

import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Public, as `ascinterp.Program` and `ascinterp.lint_rules.Program`.
PUBLIC_TWINS = {"Program": ["ascinterp/api.py", "lint_rules/program.py"]}


def types_in(path):
    """Classes, and aliases such as `Stack = tuple[...]`. Type variables and private names are a module's own."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        match node:
            case (
                ast.ClassDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
            ):
                if name[0].isupper() and not name.isupper():
                    yield name


def test_no_type_has_a_twin():
    homes = defaultdict(list)
    for path in sorted([*ROOT.glob("ascinterp/**/*.py"), *ROOT.glob("lint_rules/**/*.py")]):
        for name in types_in(path):
            homes[name].append(path.relative_to(ROOT).as_posix())
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == PUBLIC_TWINS
