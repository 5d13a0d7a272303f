"""However the board is shared out, the answer is that of one process."""

import random
import re

import numpy as np
import pytest

import glife
from glife.system.cpus import usable_cpus

from support import BOARDS, GLIFE, SCHEDULES, evolve, run, soup


def save(cells, path):
    glife.save(glife.Game(cells), path)
    return path


def random_case(chance, ranks, kernel):
    rows = chance.choice([1, 2, 3, 9, 20] if kernel == "python" else [1, 2, 7, 33, 64, 65, 255, 256, 300])
    cols = chance.choice([chance.randint(1, 6), chance.randint(7, 30), chance.randint(7, 70)])
    born, survive = ([n for n in range(9) if chance.random() < 0.4] for _ in range(2))
    if kernel == "simd" or chance.random() < 0.3:  # quick to compile, and no wrong cell ever heals
        born = survive = [1, 3, 5, 7]
    edges, generations = chance.choice(["dead", "wrap"]), chance.randint(0, 20)
    widest = max(1, cols // ranks)
    flags = ["--rule", f"B{''.join(map(str, born))}/S{''.join(map(str, survive))}", "--edges", edges]
    flags += chance.choice([[], ["--halo", widest], ["--halo", chance.randint(1, widest)]])
    flags += chance.choice([[], ["-w", chance.randint(1, 9), "-j", chance.randint(1, 3)]])
    flags += ["--kernel", kernel, "--schedule", chance.choice(SCHEDULES)]
    flags += (
        chance.choice([[], ["--slice-height", chance.randint(30, 99)]]) if kernel in ("auto", "bytes") else []
    )
    seed = soup(rows, cols, chance.randrange(2**32))
    return seed, generations, flags, evolve(seed, generations, born, survive, edges)


@pytest.mark.parametrize("ranks", [1, 2, 3, 5])
def test_random_sizes_rules_edges_and_halos(ranks, batch, tmp_path):
    chance, commands, answers = random.Random(ranks), [], []
    for number, kernel in enumerate(["auto"] * 18 + ["python", "bytes", "lazy"] * 2 + ["simd"] * 3):
        seed, generations, flags, answer = random_case(chance, ranks, kernel)
        source, target = (tmp_path / f"{end}{number}.{chance.choice(['txt', 'npy', 'pbm'])}" for end in "st")
        commands.append([generations, save(seed, source), "-o", target, "--print", "population", *flags])
        answers.append((target, answer, f"\n{generations},{answer.sum()}\n"))
    for done, (target, answer, last_line) in zip(batch(ranks, commands), answers, strict=True):
        assert done.returncode == 0, done
        assert np.array_equal(glife.load(target).cells, answer), done
        assert done.stdout.endswith(last_line), done


def test_everything_is_printed_once_and_as_by_one_process(batch):
    commands = [
        [7, BOARDS / "soup-32x48.txt", *flags.split()]
        for flags in [
            "",
            "--every 3",
            "--print last --rule highlife",
            "--print none",
            "--print population --every 2 --edges wrap",
            "--rule B3/S23:T60,40 --print last",
            "--pad 40 --print last",
            "--size 35x53 --every 7",
            "-o -",
            "-o - --to npy",
            "-o - --to rle --edges wrap",
            "--schedule spawn -j 2 --print last",  # with a notice
        ]
    ]
    for alone, spread in zip(batch(None, commands), batch(3, commands), strict=True):
        assert (spread.returncode, spread.stdout, spread.stderr) == (0, alone.stdout, alone.stderr), (
            spread.args
        )


def test_the_command_under_mpiexec_with_more_ranks_than_columns(mpiexec, tmp_path):
    (board := tmp_path / "board.txt").write_text(".#.\n.#.\n.#.\n")
    done = mpiexec(5, *GLIFE, 2, board, "--mpi")
    assert (done.returncode, done.stdout) == (0, run(2, board).stdout)
    assert done.stderr == "glife: there are fewer columns than ranks, so 3 of the 5 will run\n"


def test_a_gif_is_that_of_one_process(batch, tmp_path):
    pytest.importorskip("PIL")
    for ranks in (None, 2):
        batch(ranks, [[9, BOARDS / "glider.txt", "--every", 2, "--fps", 5, "-o", tmp_path / f"{ranks}.gif"]])
    assert (tmp_path / "2.gif").read_bytes() == (tmp_path / "None.gif").read_bytes()


def test_verbose_tells_what_each_rank_ran(batch, tmp_path):
    large = save(np.zeros((600, 900), np.uint8), tmp_path / "large.npy")
    chosen, automatic = batch(
        3,
        [
            [5, BOARDS / "soup-32x48.txt", "--print", "none", "-v", "--halo", 4, "-w", 5, "-j", 2],
            [1, large, "--print", "none", "-v", "--kernel", "simd"],
        ],
    )
    line = r"rank (\d) on \S+: columns (.*), computing .*s, communicating .*s; kernel numpy, (.*), schedule"
    assert chosen.stderr.startswith("glife: 3 ranks, halo 4\n")
    assert re.findall(line, chosen.stderr) == [
        ("0", "0 to 15", "slice width 5, 4 stripes, 2 workers"),
        ("1", "16 to 31", "slice width 5, 5 stripes, 2 workers"),
        ("2", "32 to 47", "slice width 5, 4 stripes, 2 workers"),
    ]
    assert chosen.stderr.count("5 generations of 32x48") == 1
    workers = [int(number) for number in re.findall(r"(\d+) worker", automatic.stderr)]
    assert len(workers) == 3
    assert sum(workers) <= max(3, usable_cpus())


def test_a_halo_of_k_is_exchanged_every_k_generations(batch):
    """The fourth exchange fails. With a halo of 4, that is the one after generation 12."""
    fault = {"on": [1], "fault": ["glife.cluster.halo.RankBoard.exchange", "no_memory", 3]}
    flags = [BOARDS / "soup-32x48.txt", "--halo", 4, "--print", "population"]
    twelve, thirteen = batch(2, [{"args": [generations, *flags]} | fault for generations in (12, 13)])
    assert (twelve.returncode, thirteen.returncode) == (0, 1)
