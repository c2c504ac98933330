"""A module for each family of operations. Each lists its rows as `ROWS`."""
