"""Sales Lake beside its peers. Run `uv run python -m benchmarks --help`."""
