"""Operations of the language itself."""

from ascinterp.spec.table import plain

ROWS = plain("language", "NotModelled TaskType TilingKey asc_vf_call sqrt")
