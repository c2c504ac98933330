"""LocalTensor and GlobalTensor."""

from ascinterp.spec.table import plain

ROWS = plain(
    "tensor",
    "At AtAddress Element GetLength GetPhyAddr GetPointer GetPosition GetSize GetUserTag GetValue Index Place "
    "ReinterpretCast SetBufferLen SetGlobalBuffer SetShapeInfo SetSize SetUserTag SetValue ShapeField UnsetGlobal "
    "UnsetLocal",
)
