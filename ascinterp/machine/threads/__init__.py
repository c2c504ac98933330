"""What SIMT threads do to memory, and what orders them. Everything here takes many threads at once."""
