"""Comparing settings for speed.

`sweep` lists the settings. `timing` runs glife's own kernels and `program` somebody else's program, both in
`rounds`, while `load` watches the machine. `results` is what they found, which `report` and `plot` show.
"""
