"""The scripts that an expert would write. Each takes a `Task`, and writes the monthly summary of all files."""
