"""Copies between GM and UB that gather several dimensions, or change between the ND and NZ layouts."""

from ascinterp.spec.table import plain

ROWS = plain("copy_nd", "DataCopyNd DataCopyNd2Nz DataCopyNz2Nd DataCopySlice")
