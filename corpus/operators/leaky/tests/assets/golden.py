import numpy as np

__golden__ = {"kernel": {"leaky": "leaky_golden"}}


def leaky_golden(x, slope, **kwargs):
    return np.where(x > 0, x, x * x.dtype.type(slope))
