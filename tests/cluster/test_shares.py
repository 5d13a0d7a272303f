"""Sharing out CPUs and choosing a halo. None of this needs MPI."""

import pytest

from glife.cluster.shares import best_halo, fair_cpus
from glife.tuning import Settings

EIGHT, LOW, HIGH = set(range(8)), set(range(4)), set(range(4, 8))


@pytest.mark.parametrize(
    ("here", "limits", "cpus"),
    [
        ([EIGHT], (), 8),
        ([EIGHT] * 3, (), 2),
        ([EIGHT] * 20, (), 1),
        ([LOW, HIGH], (), 4),  # the launcher has bound them, so there is nothing left to divide
        ([LOW, LOW, HIGH, HIGH], (), 2),
        ([LOW, HIGH], (6,), 3),
    ],
)
def test_ranks_on_one_machine_divide_its_cpus(here, limits, cpus):
    assert fair_cpus(here[0], here, limits) == cpus


@pytest.mark.parametrize(
    ("asked", "workers"),
    [
        ({}, 2),
        ({"workers": "auto"}, 2),
        ({"slice_width": 10}, 2),
        ({"schedule": "spawn"}, 2),
        ({"workers": 5}, 5),
        ({"schedule": "spawn", "slice_width": 1000}, 4),
    ],
)
def test_only_automatic_workers_are_held_to_the_ranks_cpus(asked, workers):
    assert Settings(**asked).plan((40_000, 4000), 1, cpus=2).workers == workers


def test_the_automatic_halo_is_deep_only_where_columns_are_cheap():
    assert best_halo(1000, 10_000, 10**6) > best_halo(10**6, 10_000, 10**6) > 1
    assert best_halo(1000, 40, 10**6) == 10
    assert best_halo(1000, 10_000, 3) == 3
    assert best_halo(10**9, 10_000, 10**6) == best_halo(5, 1, 100) == best_halo(5, 100, 0) == 1
