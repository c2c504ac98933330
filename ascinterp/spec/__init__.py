"""The SDK as data: the chips, and a row of facts for each operation. Lint and the run both judge by these."""
