"""Comparing rules: `runs` plays each on one board and measures it, and `report` shows the results."""
