"""Amdahl's law: if a share s of the work is serial, n workers take s + (1 - s) / n of one worker's time."""

from typing import TypeVar

import numpy as np

from glife.lab.bench.results import Record, fastest, grouped

Workers = TypeVar("Workers", float, "np.typing.NDArray[np.float64]")


def time_share(serial: float, workers: Workers) -> Workers:
    return serial + (1 - serial) / workers


def best_by_workers(results: list[Record]) -> dict[int, Record]:
    """The fastest result for each number of workers, from the fewest up."""
    groups = grouped([result for result in results if result["workers"]], "workers")
    return {workers: fastest(group) for (workers,), group in sorted(groups.items())}


def serial_share(speedups: dict[int, float], cpus: int) -> float | None:
    """The s that fits best, by least squares. The law assumes a core for each worker, so no more count."""
    fewest = min(speedups, default=1)
    # As a share of the time with the fewest workers, the time is 1 - parallel * (1 / fewest - 1 / n).
    points = [(1 / fewest - 1 / n, 1 - speedups[fewest] / gain) for n, gain in speedups.items() if n <= cpus]
    if len(points) < 2:
        return None
    parallel = min(max(sum(x * y for x, y in points) / sum(x * x for x, _ in points), 0), fewest)
    serial = 1 - parallel / fewest
    return serial / (serial + parallel)
