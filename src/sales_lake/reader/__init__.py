"""One batch of files as typed rows. It deals with names and types; what a row means is decided in SQL models."""

# Part of every fingerprint. Raise it when the same files and settings would give other rows.
VERSION = 3
