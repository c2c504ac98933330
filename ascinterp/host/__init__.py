"""Builds and serves a file's own main()."""
