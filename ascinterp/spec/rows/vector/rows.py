"""High-level calls on a matrix whose rows are padded to whole blocks: softmax, masks and quantisation."""

from ascinterp.spec.table import plain

ROWS = plain(
    "vector",
    "AscendDequant AscendQuant DropOut SelectBytes SimpleSoftMax SoftMax SoftmaxFlashV2 SoftmaxGrad SoftmaxGradFront",
)
