"""What `auto` chooses."""

import os
import subprocess
import sys

import numpy as np
import pytest

from glife import Game, tuning
from glife.system import cpus

from support import evolve, soup


def plan(shape, generations=10**6, slice_width=None, workers=None, schedule="static", kernel="auto"):
    return tuning.Settings("life", "dead", slice_width, workers, schedule, kernel).plan(*shape, generations)


@pytest.fixture
def four_cpus(monkeypatch):
    monkeypatch.setattr(tuning, "usable_cpus", lambda: 4)


def test_a_small_job_starts_at_once_and_a_large_one_takes_every_cpu(four_cpus):
    assert plan((32, 48), 3) == ("numpy", 48, 1)
    assert plan((32, 48)) == ("simd", 48, 1)
    assert plan((4096, 4096), 100) == ("simd", 1024, 4)
    assert plan((1024, 1024), schedule="pool") == ("simd", 1024, 1)


def test_an_automatic_width_gives_every_worker_a_stripe():
    for cols in range(1, 40):
        for workers in range(1, cols + 1):
            assert plan((5, cols), workers=workers).workers == workers


def test_auto_moves_to_simd_as_the_ticks_add_up(monkeypatch):
    monkeypatch.setattr(tuning, "WORTH_COMPILING", 5 * tuning.GENERATION_COST)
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


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "200000 100000\n"}, (2,)),
        ("0::/", {"cpu.max": "max 100000\n"}, ()),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "10000 100000"}, (1,)),
        (
            "3:cpu,cpuacct:/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "300", "cpu,cpuacct/cpu.cfs_period_us": "100"},
            (3,),
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, ()),
    ],
)
def test_a_containers_quota_is_found(tmp_path, membership, files, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": membership}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpus.quotas(tmp_path) == expected


def test_a_quota_limits_the_cpus(monkeypatch):
    monkeypatch.setattr(cpus, "quotas", lambda: (8, 1))
    assert cpus.usable_cpus() == 1
