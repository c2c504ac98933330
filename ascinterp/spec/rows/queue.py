"""TQue and TQueBind."""

from ascinterp.spec.limits import Limit, Never, OneOf
from ascinterp.spec.table import Op, plain


def _keeps_tensors(when: str = "", help: str = "give the queue a depth of 1 or more") -> Limit:
    says = "this form of {callee} is not for a queue of depth 0"
    return Limit("depth != 0", says, when=when, by="compiler", help=help)


def _in_place(when: str = "") -> Limit:
    says = "{callee} takes a tensor only if the queue's depth is 0, and it is {depth}"
    return Limit("depth == 0", says, when=when, by="compiler", help="use the form that returns the tensor")


_PASS_IT = "pass the tensor as an argument"
_OWN_POSITIONS = [
    *(
        OneOf(end, "GM VECIN VECOUT VECCALC LCM", f"the {end}'s position", by="compiler")
        for end in ("producer", "consumer")
    ),
    Never("producer == 'GM' and consumer == 'GM'", "{callee} cannot go from GM to GM", by="compiler"),
]

ROWS = [
    Op("queue.AllocTensor", limits=[_keeps_tensors("not given(tensor)", _PASS_IT), _in_place("given(tensor)")]),
    Op("queue.EnQue", limits=[_keeps_tensors("given(producer)"), *_OWN_POSITIONS]),
    Op("queue.DeQue", limits=[_keeps_tensors(help=_PASS_IT), *_OWN_POSITIONS]),
    Op("queue.DeQueInPlace", limits=[_in_place()]),
    *(
        Op(f"queue.{name}", limits=[_keeps_tensors()])
        for name in ("FreeAllEvent", "GetTensorCountInQue", "HasIdleBuffer", "HasTensorInQue", "VacantInQue")
    ),
    *plain("queue", "New FreeTensor GetState"),
]
