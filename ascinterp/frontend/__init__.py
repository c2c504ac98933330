"""Source to IR. The only code that knows libclang."""
