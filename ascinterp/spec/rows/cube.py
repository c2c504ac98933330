"""The cube core: moves into L1 and L0, matrix multiplication, and moves out of L0C."""

from ascinterp.spec.table import plain

ROWS = plain(
    "cube",
    "CopyBlocksToUB CopyCountToUB CopyDn2Nz CopyFromL0C CopyNd2Nz Fill Fixpipe FixpipeV220 Load2D Load2DV2 Load3D "
    "Load3DPro Load3DWithStride LoadMx LoadSparse LoadTransposed LoadTransposedV2 Mmad MmadMx MmadWithSparse "
    "SetFixPipeConfig SetFixpipeNz2ndFlag SetFixpipePreQuantFlag SetFmatrix SetHF32Mode SetHF32TransMode "
    "SetLoadDataBoundary SetLoadDataPaddingValue SetLoadDataRepeat SetLoadDataRepeatWithStride",
)
