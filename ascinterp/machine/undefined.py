"""Tags that follow data which nothing wrote, and say where it came from.

A tag is a byte, and 0 means defined. Where tags meet the larger wins, so real garbage outranks padding.
Between the two lie the tags of results that took in padding, such as sums: those are live data, and wrong.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.stack import Stack

if TYPE_CHECKING:
    from ascinterp.machine.memory import Buffer

UNWRITTEN = 1  # only in memory: the first read replaces it with a tag that has an origin
FIRST_PADDING, FIRST_SUMMED, FIRST_GARBAGE, LAST_TAG = 2, 65, 128, 255
LAST_OMITTED = LAST_TAG - 32  # fields that are left out get their tags first, and must leave some
TO_SUMMED = FIRST_SUMMED - FIRST_PADDING


def summed(tags: Array) -> Array:
    return np.where((tags >= FIRST_PADDING) & (tags < FIRST_SUMMED), tags + np.uint8(TO_SUMMED), tags)


def as_live(tag: int) -> int:
    """The tag of a result that is computed from one value with this tag."""
    return tag + TO_SUMMED if FIRST_PADDING <= tag < FIRST_SUMMED else tag


class Origin(NamedTuple):
    what: str  # such as "`xLocal` (UB 0x0320)"
    read_at: Stack | None
    is_padding: bool  # unwritten bytes that share a 32-byte block with written ones
    buffer: Buffer | None = None
    is_omitted: bool = False  # a field that the launch's arguments leave out
    bit_fields: tuple[tuple[int, int], ...] = ()  # if it is only some bits of a byte: the mask and tag of each field


class Origins:
    def __init__(self) -> None:
        self.by_tag = {
            FIRST_PADDING: Origin("padding", None, True),
            FIRST_SUMMED: Origin("padding, which went into a result", None, False),
            FIRST_GARBAGE: Origin("memory that nothing wrote", None, False),
        }
        self._known: dict[object, int] = {}
        self._last = {True: FIRST_PADDING, False: FIRST_GARBAGE}

    def omitted(self, field: str) -> int:
        """The tag for a field that is left out. When tags run out, the rest share the last."""
        if field not in self._known:
            tag = self._last[False] = self._known[field] = min(self._last[False] + 1, LAST_OMITTED)
            what = f"{self.by_tag[tag].what} or `{field}`" if tag in self.by_tag else f"`{field}`"
            self.by_tag[tag] = Origin(what, None, False, is_omitted=True)
        return self._known[field]

    def omitted_bits(self, masks: Mapping[str, int]) -> int:
        """The tag for a byte of which these bit-fields are left out."""
        key = tuple(masks.items())
        if key not in self._known:
            fields = tuple((mask, self.omitted(name)) for name, mask in masks.items())
            if self._last[False] + 1 >= LAST_OMITTED:
                return self.omitted("` or `".join(masks))
            tag = self._last[False] = self._known[key] = self._last[False] + 1
            what = " or ".join(f"`{name}`" for name in masks)
            self.by_tag[tag] = Origin(what, None, False, is_omitted=True, bit_fields=fields)
        return self._known[key]

    def of_bits(self, tag: int, wanted: int) -> int:
        """The tag of some bits of a byte."""
        fields = self.by_tag[tag].bit_fields
        return next((own for mask, own in fields if mask & wanted), 0) if fields else tag

    def tag(self, what: str, read_at: Stack, is_padding: bool, buffer: Buffer | None = None) -> int:
        """One tag per reading line and buffer name. When tags run out, the rest share the general ones."""
        key = read_at[0], is_padding, buffer and buffer.name
        if key not in self._known:
            if self._last[is_padding] == (FIRST_SUMMED - 1 if is_padding else LAST_TAG):
                return FIRST_PADDING if is_padding else FIRST_GARBAGE
            self._last[is_padding] += 1
            self._known[key] = self._last[is_padding]
            self.by_tag[self._known[key]] = Origin(what, read_at, is_padding, buffer)
            if is_padding:
                self.by_tag[self._known[key] + TO_SUMMED] = Origin(
                    f"a result that took in {what}", read_at, False, buffer
                )
        return self._known[key]
