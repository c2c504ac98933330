"""What op_host declares: the kernel's parameters, its types and its chips."""

import pytest

import ascinterp
from ascinterp.operators import open_source

X, Y = 'this->Input("x").DataType({ge::DT_FLOAT});', 'this->Output("y").DataType({ge::DT_FLOAT});'
BOTH = 'this->AICore().AddConfig("ascend910b").AddConfig("ascend950");'


def operator(root, body, parameters="x y workspace tiling", before="", more={}):  # noqa: B006
    listed = ", ".join(f"GM_ADDR {name}" for name in parameters.split())
    definition = f"class MyOp : public OpDef {{ MyOp(const char* name) : OpDef(name) {{\n{body}\n}} }};\nOP_ADD(MyOp);"
    files = {
        "op_host/my_op_def.cpp": before + definition,
        "op_kernel/my_op.cpp": f"__global__ __aicore__ void my_op({listed}) {{}}",
        **more,
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root / "op_kernel/my_op.cpp"


SHAPED = Y.replace(";", ".OutputShapeDependOnCompute();")
REJECTED = [("compile-error", "error")]


@pytest.mark.parametrize(
    ("body", "parameters", "expected"),
    [
        (X + Y, "x y workspace tiling", []),
        (Y + X, "input output scratch sizes", []),
        (X + Y.replace('"y"', '"x"'), "x x_ref workspace tiling", []),
        (X + SHAPED, "x y shape workspace tiling", []),
        (f'{X} // this->Input("old");\n{Y}', "x y workspace tiling", []),
        (X + SHAPED, "x y workspace tiling", REJECTED),
        (X + 'this->Input("bias").ParamType(OPTIONAL);' + Y, "x y workspace tiling", REJECTED),
        (X + Y, "x y tiling", REJECTED),
        (X + Y, "x y z workspace tiling", REJECTED),
        (X + Y, "x y tiling workspace", [("bad-argument", "error")]),
        (X + Y, "yGm xGm workspace tiling", [("bad-argument", "warning")]),
        # Only running these would tell their tensors.
        ("AddInputs(*this);" + Y, "x y workspace tiling", []),
        ('for (auto name : {"a", "b"}) this->Input(name);' + Y, "a b y workspace tiling", []),
        (f'{X}\n#ifdef BIAS\nthis->Input("bias");\n#endif\n{Y}', "x y workspace tiling", []),
    ],
)
def test_a_kernel_takes_what_its_build_passes(tmp_path, body, parameters, expected):
    findings = ascinterp.lint(operator(tmp_path, body, parameters))
    assert [(finding.rule, finding.severity) for finding in findings] == expected


@pytest.mark.parametrize(
    ("before", "argument"),
    [
        ("\ufeff#define TYPES \\\r\n {ge::DT_INT8, /* ge::DT_BOOL, */ ge::DT_BF16}\r\n", "TYPES"),
        ("const std::vector<ge::DataType> types{ge::DT_INT8, ge::DT_BF16};", "types"),
        (
            "auto all = {ge::DT_FLOAT}; auto few = {ge::DT_INT8, ge::DT_BF16}; Lists lists(all, few);",
            'lists.Get("few")',
        ),
    ],
)
def test_types_may_be_listed_elsewhere(tmp_path, before, argument):
    entry = open_source(operator(tmp_path, f'this->Input("x").DataType({argument});', before=before)).entry
    assert entry.tensors[0].types == ("INT8", "BF16")


def test_one_file_may_define_several_operators(tmp_path):
    other = 'class Other : public OpDef { Other() { this->Input("a"); } };\nOP_ADD(Other);\n'
    assert [tensor.name for tensor in open_source(operator(tmp_path, X + Y, before=other)).entry.tensors] == ["x", "y"]


@pytest.mark.parametrize(
    ("body", "more", "chips"),
    [
        (BOTH, {}, ["dav-3510", "dav-2201"]),
        (BOTH, {"op_kernel/my_op_apt.cpp": ""}, ["dav-2201"]),
        (BOTH, {"op_kernel/arch22/my_op.cpp": ""}, ["dav-3510"]),
        ('c.ExtendCfgInfo("opFile.value", "old"); AICore().AddConfig("ascend910b", c);' + BOTH, {}, ["dav-3510"]),
    ],
)
def test_an_entry_point_knows_every_chip_that_it_is_built_for(tmp_path, body, more, chips):
    entry = open_source(operator(tmp_path, body, more=more)).entry
    assert (entry.definition.chips, entry.chips) == (["dav-3510", "dav-2201"], chips)
