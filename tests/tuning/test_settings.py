"""What `auto` chooses."""

import os
import subprocess
import sys

import numpy as np
import pytest

from glife import Game
from glife.tuning import settings

from support import evolve, soup


def plan(shape, generations=10**6, whole_job=False, **asked):
    chosen = settings.Settings(**asked).plan(shape, generations, whole_job=whole_job)
    return chosen.kernel.name, chosen.slice_width, chosen.workers


@pytest.fixture
def four_cpus(monkeypatch):
    monkeypatch.setattr(settings, "usable_cpus", lambda: 4)


def test_a_small_job_starts_at_once_and_a_large_one_takes_every_cpu(four_cpus):
    assert plan((32, 48), 3) == ("numpy", 48, 1)
    assert plan((32, 48)) == ("simd", 48, 1)
    assert plan((4096, 4096), 100) == ("simd", 1024, 4)
    assert plan((1024, 1024), schedule="pool") == ("simd", 1024, 1)


def test_an_automatic_width_gives_every_worker_a_stripe():
    for cols in range(1, 40):
        for workers in range(1, cols + 1):
            assert plan((5, cols), workers=workers)[2] == workers


def test_auto_moves_to_simd_as_the_ticks_add_up(monkeypatch):
    monkeypatch.setattr(settings, "WORTH_COMPILING", 5 * settings.GENERATION_COST)
    game, kernels = Game(soup(20, 30), edges="wrap"), []
    for _ in range(8):
        game.tick()
        kernels.append(game.kernel)
    assert kernels == ["numpy"] * 4 + ["simd"] * 4
    assert game.generation == 8
    assert np.array_equal(game.cells, evolve(soup(20, 30), 8, edges="wrap"))


def test_prepare_counts_the_work_ahead_and_keeps_the_users_settings():
    game = Game(soup(20, 30), slice_width=7, workers=3)
    game.prepare(10**6)
    game.tick()
    assert (game.kernel, game.slice_width, game.workers, game.generation) == ("simd", 7, 3, 1)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no CPU affinity here")
def test_affinity_limits_the_workers():
    program = """
import os, numpy, glife
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(glife.Game(numpy.zeros((4096, 4096), bool)).workers)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"


def test_a_whole_job_on_which_threads_cost_nothing_takes_every_cpu(four_cpus):
    assert plan((32, 48), 3, whole_job=True) == ("numpy", 12, 4)
    assert plan((3, 3), 3, whole_job=True) == ("numpy", 1, 3)
    assert plan((32, 48), 3, whole_job=True, slice_width=2) == ("numpy", 2, 4)
    assert plan((32, 48), 3, whole_job=True, workers=1) == ("numpy", 48, 1)
    assert plan((32, 48), 1000, whole_job=True) == ("numpy", 48, 1)


@pytest.mark.parametrize(
    ("asked", "cpus", "reason"),
    [
        ({}, 4, "on a board this small"),
        ({}, 1, "only one core"),
        ({"kernel": "python"}, 4, "holds the GIL"),
        ({"workers": 1}, 4, None),
    ],
)
def test_auto_knows_why_it_chose_one_worker(asked, cpus, reason, monkeypatch):
    monkeypatch.setattr(settings, "gil_is_on", lambda: True)
    why = settings.Settings(**asked).plan((32, 48), 1000, cpus=cpus).why_alone
    assert reason in why if reason else not why
