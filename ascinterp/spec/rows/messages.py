"""What Matmul's message queues call. Lint does not look into Matmul, so it needs no pipe or operands from here."""

from ascinterp.spec.table import plain

ROWS = plain("messages", "CopyOut")
