"""Our own declarations of the SDK and of the little standard library that kernels use."""
