"""Comparing settings for speed: `sweep` lists them, `timing` runs them, `report` and `plot` show them."""
