- id: ascinterp-lint
  name: ascinterp lint
  description: Check Ascend C kernels for faults of call hierarchy, synchronisation and memory, without running them
  entry: ascinterp lint
  language: python
  files: \.(asc|cce|cpp|cc|cxx|h|hpp|hh|hxx|inc|inl)$
  # One process sees all the files, so that it lints each header through its sources. It spreads the work itself.
  require_serial: true
