"""Names the parts of UB that an object has cut out of one large tensor, such as `scale_ = all_[4096]`."""

from ascinterp.spec.table import plain

ROWS = plain("members", "NameTensors")
