"""TQue and TQueBind: buffers that pass from a producing pipe to a consuming one, and back."""

from ascinterp.spec.table import plain

ROWS = plain(
    "queue",
    "AllocTensor DeQue DeQueInPlace EnQue FreeAllEvent FreeTensor GetState GetTensorCountInQue HasIdleBuffer "
    "HasTensorInQue New VacantInQue",
)
