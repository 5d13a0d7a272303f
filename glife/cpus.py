"""How many threads can really run at once."""

import math
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path


def usable_cpus() -> int:
    """The CPUs that this process may run on, or fewer if a container's quota pays for fewer."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *quotas()])


def gil_is_on() -> bool:
    return bool(getattr(sys, "_is_gil_enabled", lambda: True)())


@cache
def quotas(root: Path = Path("/")) -> tuple[int, ...]:
    """Every CPU quota that Linux puts on this process, in CPUs, rounded to the nearest."""
    found = []
    for group in _control_groups(root):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # cgroup v2, v1
            try:
                quota, period = map(int, " ".join((group / file).read_text() for file in files).split())
            except (OSError, ValueError):  # no such file, or "max"
                continue
            if quota > 0:
                found.append(max(1, math.floor(quota / period + 0.5)))
    return tuple(found)


def _control_groups(root: Path) -> Iterator[Path]:
    try:
        lines = (root / "proc/self/cgroup").read_text(errors="surrogateescape").splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, name = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            group = Path(name.lstrip("/"))
            yield from (root / "sys/fs/cgroup" / controllers / part for part in (group, *group.parents))
