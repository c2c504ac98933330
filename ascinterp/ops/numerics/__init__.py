"""The device's arithmetic, shared by every API that spells it."""
