"""TPipe and TBufPool, which give memory to queues, and TBuf."""

from ascinterp.spec.table import plain

ROWS = plain(
    "tpipe",
    "AddToQueue ClearQueue Destroy DestroyWithoutPipeAll Get GetPoolAddress GetTPipePtr Init InitBufPool "
    "InitQueue InitTBuf New NewPool NewTBuf PlaceTBuf PopStackTensor Reset ResetPool SetPoolAddress",
)
