"""High-level calls whose result the manual gives as a formula."""

from ascinterp.spec.table import plain

ROWS = plain(
    "vector",
    "Acos Acosh Arange Asin Asinh Atan Atanh Broadcast Ceil Clamp Cos Cosh CumSum Digamma Erf Erfc FasterGelu "
    "FasterGeluV2 Floor Fma Fmod Frac GeGLU Gelu Hypot IsFinite IsInf IsNan Lgamma Log Log10 Log2 LogicalAnd "
    "LogicalNot LogicalOr LogicalXor MaxAlong Mean MeanAlong MinAlong Power ProdAlong ReGlu Round SeriesExp "
    "Sigmoid Sign Silu Sin Sinh SortValues Sum SumAlong SwiGLU Swish Tan Tanh Trunc Where Xor",
)
