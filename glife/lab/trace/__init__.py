"""Seeing the threads: `record` observes a run, and `terminal`, `page` and `perfetto` show what it saw."""
