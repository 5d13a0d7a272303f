"""Tools for a course: bench, trace, demos and check."""
