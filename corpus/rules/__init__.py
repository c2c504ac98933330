"""A faulty kernel and its correct twin for each rule. `ascinterp explain` shows them."""
