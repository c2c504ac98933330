"""Builds HTML in which text can only be text: whatever is not `Html` is escaped."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from ascinterp.findings.text import printable


class Html(str):
    """Finished markup."""


Content: TypeAlias = "str | None | Iterable[Content]"


def join(*contents: Content) -> Html:
    parts = []
    for content in contents:
        if isinstance(content, str):
            parts.append(content if isinstance(content, Html) else escape(printable(content)))
        elif content is not None:
            parts.append(join(*content))
    return Html("".join(parts))


def tag(selector: str, *contents: Content, **attributes: object) -> Html:
    """`selector` is a name and its classes, such as "td.number"."""
    name, *classes = selector.split(".")
    attributes = {"class": " ".join(filter(None, classes)), **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{join(str(value))}"' for key, value in attributes.items() if value != ""
    )
    return Html(f"<{name}{written}>{join(*contents)}</{name}>")
