"""Ctrl-C and SIGTERM, at random moments."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import glife
from glife.system.interrupts import ENDING

from support import BOARDS, GLIFE, KERNELS, SCHEDULES, evolve, posix, soup

linux = pytest.mark.skipif(sys.platform != "linux", reason="watches the process through /proc")

SOUP, FOR_EVER = BOARDS / "soup-32x48.txt", 10**30


def send(number):
    """To this process. On Windows `os.kill` would end it, whatever the signal."""
    os.kill(os.getpid(), number) if os.name == "posix" else signal.raise_signal(number)


def wait_until(holds):
    while not holds():
        time.sleep(0.005)


def status_of(process, field):
    return Path(f"/proc/{process.pid}/status").read_text().partition(f"{field}:")[2].split()[0]


@contextmanager
def started(args, cwd):
    """The command, once the interpreter has started and glife has taken over the signals."""
    with subprocess.Popen(
        [*GLIFE, *map(str, args)],
        cwd=cwd,
        stdout=subprocess.PIPE,  # nobody reads it, so a run that prints is soon stuck in a write
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in ENDING],
    ) as process:
        try:
            wait_until(lambda: int(status_of(process, "SigCgt"), 16) >> signal.SIGTERM - 1 & 1)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "args",
    [
        *(
            [FOR_EVER, SOUP, "--rule", "seeds", "--print", "none", "-w", 7, "--schedule", schedule]
            for schedule in SCHEDULES
        ),
        [FOR_EVER, SOUP, "--print", "none", "-j", 5, "--kernel", "python"],
        [FOR_EVER, SOUP, "-j", 5],
        [FOR_EVER, BOARDS / "glider.txt", "--edges", "open", "--print", "population"],
        ["new", "soup", "--size", "3000x3000"],
        ["bench", SOUP, "--runs", 10**9],
        ["trace", 1000, BOARDS / "acorn.txt", "--kernel", "python", "-o", "run.json"],
        ["check", "--timeout", 100, "--", sys.executable, "-c", "import time; time.sleep(100)"],
        ["measure", 100000, "--size", "512x512", "--csv", "run.csv"],
    ],
    ids=lambda args: " ".join(str(arg) for arg in args if "/" not in str(arg)),
)
@linux
def test_every_command_ends_cleanly(args, number, tmp_path):
    rng = random.Random(f"{args[0]}{args[-1]}{number}")
    with started(args, tmp_path) as process:
        time.sleep(rng.uniform(0, 1.2))
        for _ in range(rng.choice([1, 3])):
            process.send_signal(number)
            time.sleep(0.002)
        if args[0] == "bench":
            process.stdout.read()
        assert (process.wait(60), process.stderr.read()) == (128 + number, "")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("name", ["no-barrier", "lost-update", "deadlock"])
@linux
def test_a_demo_ends_cleanly(name):
    """A demo is over in a moment, so the signal is sent from inside one of its own threads."""
    program = """
import os, signal, sys, threading, glife.cli
threading.setprofile(lambda *_: (sys.setprofile(None), os.kill(os.getpid(), signal.SIGINT)))
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(glife.cli.main())"""
    done = subprocess.run([sys.executable, "-c", program, "demo", name], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, 1], ids=["INT", "TERM", "HUP"])
@linux
def test_the_target_is_untouched_and_the_generation_reached_is_saved(number, tmp_path):
    (tmp_path / "out.txt").write_text("precious")
    with started(
        [FOR_EVER, BOARDS / "blinker.txt", "-o", "out.txt", "-j", 2, "--kernel", "simd"], tmp_path
    ) as process:
        wait_until(lambda: int(status_of(process, "Threads")) >= 3)
        process.send_signal(number)
        said = process.communicate(timeout=60)[1]
    [saved] = set(os.listdir(tmp_path)) - {"out.txt"}
    generation = int(said.split()[4].strip(","))
    assert said == f"glife: stopped at generation {generation}, which is saved as {saved}\n"
    assert (tmp_path / "out.txt").read_text() == "precious"
    assert np.array_equal(
        glife.load(tmp_path / saved).cells, evolve(glife.load(BOARDS / "blinker.txt").cells, generation % 2)
    )


@linux
def test_bench_reports_what_it_has(tmp_path):
    (tmp_path / "k.py").write_text(
        "def step(old, new, columns):\n    new[:] = old\n    print(len(columns), flush=True)"
    )
    flags = f"--kernel k.py:step -w 3 --generations 1 --runs {10**9} --json r.json"
    args = ["bench", BOARDS / "block.txt", *flags.split()]
    with started(args, tmp_path) as process:
        wait_until(lambda: process.stdout.readline() == "3\n")  # the baseline has been timed
        process.send_signal(signal.SIGINT)
        assert "(interrupted)" in process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert json.loads((tmp_path / "r.json").read_text())["complete"] is False


@pytest.mark.parametrize(
    ("body", "said"), [("while True: pass", "saved as"), ("time.sleep(999)", "not return")]
)
@linux
def test_one_signal_ends_a_kernel_that_never_returns(body, said, tmp_path):
    (tmp_path / "k.py").write_text(f"import time\ndef step(*_):\n    print(flush=True)\n    {body}")
    with started([1, SOUP, "--kernel", "k.py:step", "-o", "out.txt"], tmp_path) as process:
        process.stdout.readline()
        process.terminate()
        assert said in process.communicate(timeout=60)[1]
    assert process.returncode == 143


@pytest.mark.parametrize(
    ("schedule", "number"),
    [
        *((schedule, signal.SIGINT) for schedule in SCHEDULES),
        pytest.param("static", getattr(signal, "SIGUSR1", None), marks=posix),
    ],
)
@pytest.mark.parametrize("kernel", KERNELS)
def test_an_interrupted_game_is_at_a_whole_generation(kernel, schedule, number):
    rng, seed = random.Random(0), glife.load(BOARDS / "glider.txt").cells
    workers = None if schedule == "spawn" else 3
    game = glife.Game(seed, edges="wrap", slice_width=3, workers=workers, schedule=schedule, kernel=kernel)
    game.tick()
    before = signal.signal(number, signal.default_int_handler)
    try:
        for _ in range(10 if number == signal.SIGINT else 1):
            # Only Ctrl-C and SIGTERM are postponed. Another handler's error is safe once the run waits.
            delay = rng.uniform(0, 0.02) if number == signal.SIGINT else 0.5
            timer = threading.Timer(delay, send, [number])
            with pytest.raises(KeyboardInterrupt):  # noqa: PT012
                timer.start()
                game.run(FOR_EVER)
            timer.join()
            moves, rest = divmod(game.generation, 4)
            expected = evolve(np.roll(seed, (moves, moves), (0, 1)), rest, edges="wrap")
            assert np.array_equal(game.cells, expected)
        assert signal.getsignal(number) is signal.default_int_handler
    finally:
        signal.signal(number, before)


def test_a_handler_that_raises_nothing_does_not_stop_the_run():
    calls = []
    before = signal.signal(signal.SIGINT, lambda *_: calls.append("handled"))
    try:
        game = glife.Game(soup(3, 3), kernel=lambda *_: send(signal.SIGINT))
        game.run(3)
    finally:
        signal.signal(signal.SIGINT, before)
    assert game.generation == 3
    assert calls
