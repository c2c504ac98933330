"""Operator directories: does for a kernel under `op_kernel/` what its build would."""
