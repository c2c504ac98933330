"""Special registers, and putting a core's modes back to their defaults."""

from ascinterp.spec.table import plain

ROWS = plain("special", "ClearSpr GetCtrlSpr GetSpr InitSocState ResetCtrlSpr SetCtrlSpr set_ctrl")
