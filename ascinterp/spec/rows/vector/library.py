"""High-level calls whose result the manual gives as a formula."""

from ascinterp.spec.effort import MULTIPLY, SPECIAL, Effort
from ascinterp.spec.table import plain

_SIGMOID = ("Muls", "Exp", "Adds", "Div")
_GELU = ("Mul", "Mul", "Muls", "Add", *_SIGMOID)

ROWS = [
    *plain(
        "vector",
        "Arange Broadcast Ceil Clamp CumSum Floor Frac IsFinite IsInf IsNan LogicalAnd LogicalNot LogicalOr "
        "LogicalXor MaxAlong Mean MeanAlong MinAlong ProdAlong Round Sign SortValues Sum SumAlong Trunc Where Xor",
    ),
    *plain(
        "vector",
        "Acos Acosh Asin Asinh Atan Atanh Cos Cosh Digamma Erf Erfc FasterGeluV2 Fmod Hypot Lgamma Power "
        "SeriesExp Sin Sinh Tan Tanh",
        Effort(is_long=True),
    ),
    *plain("vector", "Fma", MULTIPLY),
    *plain("vector", "Log Log10 Log2", SPECIAL),
    *plain("vector", "FasterGelu Sigmoid Silu Swish", Effort(outline=_SIGMOID)),
    *plain("vector", "SwiGLU", Effort(outline=(*_SIGMOID, "Mul"))),
    *plain("vector", "Gelu", Effort(outline=_GELU)),
    *plain("vector", "GeGLU", Effort(outline=(*_GELU, "Mul"))),
    *plain("vector", "ReGlu", Effort(outline=("Maxs", "Mul"))),
]
