"""What an operator's sources hint at, and its host code cannot be asked."""

import re
from pathlib import Path

from ascinterp.lexer import only_code
from ascinterp.operator_tests.search import files_of
from ascinterp.operators.entry import HOST_FOLDER

API_FOLDER = "op_api"
_SUFFIXES = (".cpp", ".cc", ".h")
_MOST_TEXTS = 24
_LEAST_LIMIT = 16  # a smaller one is for ranks
_SHORT_TEXT = re.compile(rb'"([A-Za-z][\w-]{0,19})"')
_CONSTANT = re.compile(rb"\b([A-Z][A-Z\d_]+)\s*=\s*(\d{1,18})[uUlL]*\s*;")


def short_texts(operator: Path) -> list[str]:
    """The strings in its host code that may be the values of an attribute."""
    texts = (file.read_bytes() for file in files_of(operator / HOST_FOLDER, _SUFFIXES) if API_FOLDER not in file.parts)
    beyond_definition = (text for text in texts if b"OP_ADD" not in text or b"Tiling" in text)
    found = (word.decode() for text in beyond_definition for word in _SHORT_TEXT.findall(text))
    return list(dict.fromkeys(found))[:_MOST_TEXTS]


def api_limits(operator: Path) -> dict[str, int]:
    """The constants that the layer above the tiling holds something to. We do not run that layer."""
    limits = {}
    for folder in (operator / API_FOLDER, operator / HOST_FOLDER / API_FOLDER):
        for file in files_of(folder, _SUFFIXES):
            code = only_code(file.read_bytes())
            for name, number in _CONSTANT.findall(code):
                if int(number) >= _LEAST_LIMIT and re.search(rb"(?: >=? |<= )%b\b" % name, code):
                    limits[name.decode()] = int(number)
    return limits
