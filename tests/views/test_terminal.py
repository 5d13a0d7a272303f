import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest

from glife import Game
from glife.views import terminal

from support import BOARDS, GLIFE, game_of, soup

termios = pytest.importorskip("termios")
ENTER, LEAVE = b"\x1b[?1049h\x1b[?25l", b"\x1b[?25h\x1b[?1049l"


class Session:
    """`glife --play` on a terminal of 24 lines and 80 columns."""

    def __init__(self, args, env):
        self.screen, self.output = os.openpty(), b""
        self.resize(24, 80)
        # The command starts from a shell's state, whatever signals this test run was told to ignore.
        self.process = subprocess.Popen(
            [*GLIFE, *map(str, args), "--play"],
            stdout=self.screen[1],
            env=os.environ | {"TERM": "xterm"} | env,
            preexec_fn=self.as_a_job,
        )
        os.close(self.screen[1])

    @staticmethod
    def as_a_job():
        import resource

        os.setpgid(0, 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP):
            signal.signal(number, signal.SIG_DFL)

    def resize(self, lines, columns):
        import fcntl

        fcntl.ioctl(self.screen[0], termios.TIOCSWINSZ, bytes([lines, 0, columns, 0, 0, 0, 0, 0]))

    def expect(self, text):
        while text not in self.output:
            self.output += os.read(self.screen[0], 65536)
        self.output = self.output.partition(text)[2]

    def finish(self):
        with suppress(OSError):  # how Linux says that the other side has closed
            while more := os.read(self.screen[0], 65536):
                self.output += more
        return self.process.wait()


@contextmanager
def play(*args, **env):
    session = Session(args, env)
    try:
        yield session
    finally:
        session.process.kill()
        session.process.wait()
        os.close(session.screen[0])


def test_a_character_is_two_cells():
    assert terminal.frame(game_of(".#. ..# ###"), lines=5, columns=80) == [
        "Generation 0  Population 5",
        "┌───┐",
        "│ ▀▄│",
        "│▀▀▀│",
        "└───┘",
    ]


def test_a_small_board_is_enlarged():
    assert terminal.frame(game_of("#. .#"), 5, 80, terminal.ASCII)[1:] == [
        "+----+",
        "|##  |",
        "|  ##|",
        "+----+",
    ]


@pytest.mark.parametrize("shape", [(1, 1), (42, 77), (43, 78), (300, 7), (1, 1000)])
@pytest.mark.parametrize(("lines", "columns"), [(1, 1), (3, 80), (4, 4), (24, 80), (50, 9)])
def test_any_board_fits_any_window(shape, lines, columns):
    text = terminal.frame(Game(soup(*shape)), lines, columns)
    assert len(text) <= lines
    assert max(map(len, text)) < columns


def test_the_rate_allows_for_computing_and_does_not_rush_after_a_delay(monkeypatch):
    clock, shown = SimpleNamespace(now=0.0), []
    clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(terminal, "time", clock)
    monkeypatch.setattr(terminal, "_window_size", lambda: (24, 80))
    monkeypatch.setattr(terminal, "_write", lambda text: "Generation" in text and shown.append(clock.now))
    with terminal.playing(fps=2) as show:
        for computing in (0, 0.125, 0.125, 10, 0.125, 0.125):
            clock.sleep(computing)
            show(game_of("#"))
    assert shown == pytest.approx([0, 0.625, 1.125, 11.5, 12.125, 12.625])


@pytest.mark.parametrize("env", [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "latin-1"}])
def test_a_whole_run_on_a_terminal_without_utf8(env):
    with play(4, BOARDS / "glider.txt", "--every", 2, "--print", "last", **env) as session:
        assert session.finish() == 0
    during, after = session.output.split(LEAVE)
    before, *frames = during.split(b"\x1b[H")
    assert before == ENTER
    assert [frame[:26] for frame in frames] == [b"Generation %d  Population 5" % n for n in (0, 2, 4)]
    assert during.isascii()
    assert b"\x1b[2J" not in during  # clearing the screen is what flickers
    assert after.startswith(b"Generation 4:")


@pytest.mark.parametrize(
    ("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGQUIT", -3), ("SIGHUP", 129)]
)
def test_a_signal_restores_the_screen(name, status):
    with play(10**9, BOARDS / "glider.txt", "--kernel", "numpy") as session:
        session.expect(b"Generation 1 ")
        session.process.send_signal(getattr(signal, name))
        assert session.finish() == status
    assert session.output.endswith(LEAVE)


def test_an_error_restores_the_screen(tmp_path):
    (tmp_path / "kernel.py").write_text("def step(old, new, columns): 1 / 0")
    with play(5, BOARDS / "glider.txt", "--kernel", f"{tmp_path}/kernel.py:step") as session:
        assert session.finish() == 1
    assert session.output.endswith(LEAVE)


def test_a_waiting_frame_is_redrawn_after_a_resize_and_after_ctrl_z():
    with play(1, BOARDS / "soup-200x300.txt", "--fps", 0.001) as session:
        session.expect(b"Scale 1:5")
        session.resize(53, 200)
        session.expect(b"Scale 1:2")
        session.process.send_signal(signal.SIGTSTP)
        session.expect(LEAVE)
        os.waitpid(session.process.pid, os.WUNTRACED)
        session.process.send_signal(signal.SIGCONT)
        session.expect(ENTER)
        session.expect(b"Generation 0 ")
