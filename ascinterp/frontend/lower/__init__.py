"""Lowers clang's syntax tree to the IR. The modules call each other as the grammar does."""
