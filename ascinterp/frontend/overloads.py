"""When a call that fits none of our declarations of the SDK would fit none of the SDK's own either."""

import re

from ascinterp.frontend.parsing import HEADERS, Diagnostic, is_ours
from ascinterp.lexer import regex

_NO_MATCH = regex(r"no matching (?:member )?function for call to '(\w+)'")
_ARITY = regex(r"requires (.*?),? but \d+ (?:was|were) provided|requires (.*), but no arguments were provided")
_CONFLICT = regex(r"deduced conflicting types for parameter '\w+' \((.*)\)")
_OTHER_KIND = regex(r"could not match '(?:Local|Global)Tensor(?:<T>)?' against")
_TENSOR_CONVERSION = regex(
    r"no viable conversion from '(?:AscendC::)?((?:Local|Global)Tensor)<.* to '(?:AscendC::)?\1<"
)
_LAUNCHING = (f"{HEADERS}qualifiers.h", f"{HEADERS}ascendc/simt/threads.h")  # each has an asc_vf_call
_WRONG_ARGUMENT = regex(r"too (?:few|many) arguments|cannot initialize a parameter|no viable conversion")

# Our headers have every overload of the calls in these.
_COMPLETE = tuple(f"{HEADERS}ascendc/{name}" for name in ("reg/", "basic/sync.h"))
# Of other calls they have every number of arguments, but for these.
_MORE_ARITIES = regex(
    "AscendDequant|GatherMask|GetReduceMaxMinCount|GetReduceRepeatMaxMinSpr|GetStoreAtomicConfig|Init|InitSpmBuffer"
    "|PopStackBuffer|SetFmatrix|SoftmaxFlashV2|Sort|Transpose"
)
# These have only the usual forms: of the standard library, Matmul, the compiler's instructions and the inner layer.
_USUAL_FORMS = regex(rf"{re.escape(HEADERS)}(?:std/.*|lib/.*|.*(?:builtins|inner)\.h)")
# These mix element types nowhere that ours do not.
_ONE_TYPE = regex(
    "Add|Sub|Mul|Div|Max|Min|Neg|Exp|Ln|Sqrt|Rsqrt|Reciprocal|Relu|Prelu|Not|And|Or|Mull|Truncate|(Fused)?AbsSub"
    "|(Add|Sub)Relu|FusedMulAdd|(Fused)?MulAddRelu|Copy|Duplicate|Brcb|Gatherb?|Scatter|(De)?Interleave|Sort32|Concat"
    "|Shift(Left|Right)"
    "|DataCopy|DataCopyPad|Atomic(Add|Max|Min|Exch|Cas)|WriteGmByPassDCache"
    "|(Sin|Cos|Tan|Asin|Acos|Atan)h?|Log(2|10)?|Erfc?|Lgamma|Digamma|Power|Fmod|Hypot|Fma|Clamp(Max|Min)|Sign|Xor"
    "|Floor|Round|Rint|Trunc|Frac|Bitwise(Not|And|Or|Xor)|Sigmoid|Silu|Swish|Gelu|FasterGelu(V2)?|SwiGLU|GeGLU|ReGlu"
    "|Reduce(Sum|Mean|Prod|Max|Min|Any|All)|Sum|Mean|CumSum|Broadcast|DropOut"
)
# Each static_assert in these stands for one of the SDK's.
_ASSERTING = tuple(f"{HEADERS}ascendc/basic/{name}" for name in ("layout.h", "scalar.h"))
_NEED_A_TYPE = {"AllocTensor", "DeQue", "ReinterpretCast"}


def advice_for_misuse(error: Diagnostic) -> str:
    """What to do, if the error is certain to be the user's."""
    if _TENSOR_CONVERSION.match(error.message):
        return "convert the values with Cast, or view the same bytes with ReinterpretCast"
    if error.location.file in _LAUNCHING and _WRONG_ARGUMENT.match(error.message):
        return "pass what the vector function takes; for a tensor that is `(__ubuf__ T*)tensor.GetPhyAddr()`"
    if error.message.startswith("static assertion failed") and error.location.file in _ASSERTING:
        return "the SDK asserts the same, so the vendor's compiler refuses this too"
    called = _NO_MATCH.match(error.message)
    notes = [note for note in error.notes if note.message.startswith("candidate") and is_ours(note.location.file)]
    notes = [note for note in notes if note.location.file != f"{HEADERS}ascendc/pointers.h"]
    if not called or not notes or _MORE_ARITIES.fullmatch(called[1]):
        return ""
    if any(_USUAL_FORMS.fullmatch(note.location.file) for note in notes) or called[1].islower():
        return ""
    name = called[1]
    misfits = [note for note in notes if not _ARITY.search(note.message)]
    if not misfits:
        return f"no form of `{name}` takes this many arguments"
    conflict = next(filter(None, (_CONFLICT.search(note.message) for note in misfits)), None)
    reasons = [note for note in misfits if not _OTHER_KIND.search(note.message)]
    if any("explicitly-specified" in note.message or "too many template" in note.message for note in reasons):
        return ""
    is_complete = bool(reasons) and all(note.location.file.startswith(_COMPLETE) for note in reasons)
    if conflict and (is_complete or (_ONE_TYPE.fullmatch(name) and all(map(_is_about_elements, reasons)))):
        return f"the operands must have one type, and here they differ: {conflict[1].replace('_Float16', 'half')}"
    if name in _NEED_A_TYPE and all("couldn't infer" in note.message for note in reasons):
        return f"name the element type, as in `{name}<float>()`"
    return reasons[0].message.partition(": ")[2].replace("_Float16", "half") if is_complete else ""


def _is_about_elements(note: Diagnostic) -> bool:
    text = note.message
    return bool(_CONFLICT.search(text)) or "no known conversion" in text or note.location.file.startswith(_COMPLETE)
