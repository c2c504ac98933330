import json

from ascinterp.files import Files
from ascinterp.findings import Finding, Location, Related, github, sarif, text


def test_an_annotation_counts_characters(tmp_path):
    path = tmp_path / "k.asc"
    path.write_text("/* 行 */ x;\n", encoding="utf-8-sig")
    place = Location(str(path), 1, path.read_bytes().index(b"x") + 1)
    assert ",col=9," in github.render([Finding("compile-error", "error", "no x", place)], Files())


def test_braces_are_no_placeholders_in_sarif():
    place = Location("k.asc", 1, 1)
    finding = Finding("compile-error", "error", "shape {0}", place, related=(Related(place, "a[1] = {}"),))
    [result] = json.loads(sarif.render([finding], Files()))["runs"][0]["results"]
    assert result["message"]["text"] == "shape {{0}}"
    assert result["relatedLocations"][0]["message"]["text"] == "a\\[1\\] = {{}}"


def test_an_excerpt_shows_the_unsaved_text(tmp_path):
    path = tmp_path / "k.asc"
    path.write_text("int saved;")
    finding = Finding("compile-error", "error", "no", Location(str(path), 1, 1))
    assert "int edited;" in text.render(finding, Files({str(path): b"int edited;"}))
