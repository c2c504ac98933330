"""The LocalTensor vector API."""
