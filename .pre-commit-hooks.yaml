- id: ascinterp-lint
  name: ascinterp lint
  description: Check Ascend C kernels for faults of call hierarchy, synchronisation and memory, without running them
  entry: ascinterp lint --force-exclude
  language: python
  # A case file stands for its source.
  files: \.(asc|cce|cpp|cc|cxx|c|h|hpp|hh|hxx|inc|inl|toml)$
  # One process sees all the files, so that it lints each header through its sources. It spreads the work itself.
  require_serial: true
  # Otherwise pre-commit hides the output of a hook that passes: its warnings, and what it could not check.
  verbose: true
