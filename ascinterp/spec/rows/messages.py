"""What Matmul's message queues call."""

from ascinterp.spec.table import Op

ROWS = [Op("messages.CopyOut", "MTE3", ["src"], ["dst"])]
