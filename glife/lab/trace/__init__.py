"""Seeing the threads: `plans` says what runs, `record` observes it, and the others show what it saw."""
