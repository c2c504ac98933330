"""CSV files as spreadsheets save them, and cells as fuzzers write them."""

import csv
import io
import math

import numpy as np
import pytest

from ascinterp.errors import UsageError
from ascinterp.golden.tolerance import Tolerance
from ascinterp.host_code import HostDefinition, HostPort
from ascinterp.machine.dtypes import DTYPES
from ascinterp.operator_tests import samples, tolerances
from ascinterp.operator_tests.cells import literal
from ascinterp.operator_tests.chips import chips_of
from ascinterp.operator_tests.rows import RowTensor, element_count, ports_of
from ascinterp.operator_tests.sheets import SheetRow, is_sheet, read_sheet

TABLE = [
    ["testcase_name", "op_name", "input_shapes", "output_dtypes", "absolute_precision", "is_enabled", "remark"],
    ["first", "leaky", "((2, 3),)", "('float32',)", "0.001", "True", "尾块"],
    ["second", "leaky", "((4,),)", "('float16',)", "1e-08", "False", ""],
]


def saved(table=TABLE, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(table)
    return text.getvalue()


def as_german():
    cells = {"0.001": "0,001", "1e-08": "1,00E-08", "True": "TRUE", "False": "FALSE"}
    return saved([[cells.get(cell, cell) for cell in row] for row in TABLE], delimiter=";")


SAVED = {
    "clean": saved().encode(),
    "bom and crlf": saved(lineterminator="\r\n").encode("utf-8-sig"),
    "cr": saved(lineterminator="\r").encode(),
    "gbk": saved().encode("gbk"),
    "semicolons and decimal commas": as_german().encode(),
    "tabs": saved(delimiter="\t").encode(),
    "title and empty rows": saved([["Leaky, nightly"], [], TABLE[0], [""] * 7, TABLE[1], ["half"], TABLE[2]]).encode(),
    "spare columns": saved([["", *row, "", ""] for row in TABLE]).encode(),
    "capitals": saved([[cell.upper() for cell in TABLE[0]], *TABLE[1:]]).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_file_gives_the_same_rows(tmp_path, name):
    path = tmp_path / "cases.csv"
    path.write_bytes(SAVED[name])
    assert is_sheet(path)
    rows = read_sheet(path)
    atols = [tolerances.stated(row, 0, DTYPES["float32"], None).least_atol for row in rows]
    assert [(row.name, row.value("input_shapes"), row.is_enabled) for row in rows] == [
        ("first", ((2, 3),), True),
        ("second", ((4,),), False),
    ]
    assert atols == [0.001, 1e-8]


@pytest.mark.parametrize(("raw", "cause"), [(saved().encode("utf-16"), "UTF-16"), (b"a,b\n1,2\n", "no row that names")])
def test_a_file_that_cannot_be_read_says_why(tmp_path, raw, cause):
    (tmp_path / "ttk_kernel_x.csv").write_bytes(raw)
    with pytest.raises(UsageError, match=cause):
        read_sheet(tmp_path / "ttk_kernel_x.csv")


def test_rows_of_one_name_are_told_apart(tmp_path):
    (tmp_path / "cases.csv").write_text(saved([TABLE[0], TABLE[1], TABLE[1]]))
    assert [(row.name, row.line) for row in read_sheet(tmp_path / "cases.csv")] == [("first", 2), ("first-2", 3)]


def test_literals():
    assert literal(" [(-inf, float('inf')), ND, TRUE, None] ") == ((-math.inf, math.inf), "ND", True, None)
    assert literal("{'axes': (0, -1)}") == {"axes": [0, -1]}


@pytest.mark.parametrize(
    "text", ["__import__('os').getpid()", "2 ** 8", "[n for n in (1,)]", "(" * 500, "{**a}", "-ND"]
)
def test_nothing_is_evaluated(text):
    with pytest.raises(UsageError, match="not a Python literal"):
        literal(text)


def row_of(path="op/tests/cases.csv", **cells):
    return SheetRow(path, 2, "row", cells)


def tensors_of(kinds, **cells):
    def port(name, kind):
        return HostPort(name, kind, (), (), False, (), False, "")

    definition = HostDefinition("Op", tuple(map(port, "abc", kinds)), (port("y", "required"),), (), False, True)
    inputs, outputs = ports_of(row_of(**{"output_shapes": "ELEWISE", "output_dtypes": "fp16", **cells}), definition)
    return [(tensor.name, tensor.shape, tensor.type_name) for port in (*inputs, *outputs) for tensor in port.tensors]


def test_shapes_and_types_in_their_several_spellings():
    y = ("y", (2, 3), "float16")
    assert tensors_of(["required"], input_shapes="((2,3))", input_dtypes="('bf16')") == [("a", (2, 3), "bfloat16"), y]
    found = tensors_of(
        ["required", "optional", "required"], input_shapes="[[2, 1], None, (3)]", input_dtypes="['int8']"
    )
    assert found == [("a", (2, 1), "int8"), ("c", (3,), "int8"), y]
    listed = [("a[0]", (2, 3), "int8"), ("a[1]", (), "int8"), ("b", (1,), "int64"), y]
    for shapes, types in (("(((2, 3), ()), (1,))", "(int8, int64)"), ("((2, 3), (), (1,))", "(int8, int8, int64)")):
        assert tensors_of(["dynamic", "required"], input_shapes=shapes, input_dtypes=types) == listed


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [("((2,), (2,), (2,))", "has 3 entries"), ("((2,), None)", "no shape for `b`"), ("((-1,), (2,))", "not a shape")],
)
def test_a_row_that_does_not_fit_its_operator(shapes, cause):
    with pytest.raises(UsageError, match=cause):
        tensors_of(["required", "required"], input_shapes=shapes, input_dtypes="float32")


def test_a_row_is_sized_without_its_operator():
    assert element_count(row_of(input_shapes="((4, 1), (5,))", output_shapes="ELEWISE")) == 4 + 5 + 20


@pytest.mark.parametrize(
    ("path", "series", "chips"),
    [
        ("op/tests/arch35/a.csv", "", ["dav-3510"]),
        ("op/tests/arch20/a.csv", "", []),
        ("op/tests/a.csv", "('Ascend910B', 'Ascend310P')", ["dav-2201"]),
        ("op/tests/a.csv", "('-Ascend910_93',)", ["dav-3510"]),
    ],
)
def test_the_chips_of_a_row(path, series, chips):
    assert chips_of("op", row_of(path, soc_series=series)) == chips


def drawn(type_name, bounds):
    return samples.drawn(RowTensor("x", (400,), type_name, "ND", (400,), "ND", bounds), 0).values()


def test_values_lie_in_their_range_and_include_what_must_occur():
    values = drawn("float16", (-3, 5, math.nan))
    assert (np.nanmin(values), np.nanmax(values), np.isnan(values).any()) == (-3, 5, True)
    assert set(drawn("int8", (None, None))) == {-2, -1, 0, 1, 2}
    assert set(drawn("bool", (0, 1))) == {0, 1}
    assert drawn("uint64", (0, math.inf)).max() == 2**64 - 1
    wide = drawn("float32", (-math.inf, math.inf))
    assert np.isinf(wide).any() and (np.abs(wide) < 1).any()


def test_the_golden_class_outranks_the_row():
    row = row_of(precision_tolerances="((0.5, 0.5),)")
    assert tolerances.stated(row, 0, DTYPES["float16"], {"float16": {"standard": "binary_equal"}}) == Tolerance(0, 0)
    assert tolerances.stated(row, 0, DTYPES["int8"], None) == Tolerance(0, 0)
    assert tolerances.stated(row, 0, DTYPES["int8"], {"int8": {"standard": "quant"}}).allow_differing == 1
