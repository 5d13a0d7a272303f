import io
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageSequence

import glife
from glife.errors import Notice
from glife.views.gif import recording
from glife.views.picture import shrink

from support import BOARDS, call, cells_of, evolve, game_of, refusal, soup

GLIDER = BOARDS / "glider.txt"


def dark(image):
    return np.asarray(image.convert("L")) < 128


def shows(pixels, cells):
    scale = 512 // max(cells.shape)
    return np.array_equal(pixels, np.kron(cells, np.ones((scale, scale))))


def frames_of(path):
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        return [(dark(frame), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)]


def test_a_gif_holds_the_seed_each_nth_generation_and_the_last(tmp_path):
    done = call(7, GLIDER, "--every", 3, "--fps", 5, "-o", tmp_path / "run.GIF")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    for (pixels, duration), generation in zip(frames_of(tmp_path / "run.GIF"), (0, 3, 6, 7), strict=True):
        assert shows(pixels, evolve(glife.load(GLIDER).cells, generation))
        assert duration == 200


@pytest.mark.parametrize("first", [0, 1])
def test_plain_and_repeated_frames_are_kept_and_the_rate_is_exact(first, tmp_path):
    boards = [np.full((3, 5), first), soup(3, 5), *[np.full((3, 5), 1 - first)] * 4]
    with recording(str(tmp_path / "run.gif"), fps=30) as record:
        for cells in boards:
            record(glife.Game(cells))
    pictures, durations = zip(*frames_of(tmp_path / "run.gif"), strict=True)
    assert all(map(shows, pictures, boards))
    assert durations == (30, 40, 30, 30, 40, 30)


def test_frames_do_not_pile_up_in_memory(tmp_path):
    game = glife.Game(soup(300, 300))
    with recording(str(tmp_path / "run.gif"), fps=20) as record:
        record(game)
        tracemalloc.start()
        for _ in range(200):
            record(game)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < (tmp_path / "run.gif").stat().st_size / 3


def test_a_board_too_wide_for_a_gif_is_shrunk_with_a_notice(tmp_path):
    cells = np.zeros((3, 70_000), np.uint8)
    cells[2, -1] = 1
    with pytest.warns(Notice, match="35x35 cells"), recording(str(tmp_path / "run.gif"), 20) as record:
        record(glife.Game(cells))
    assert frames_of(tmp_path / "run.gif")[0][0].tolist() == [[False] * 1999 + [True]]


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left", "another file")])
def test_a_run_that_fails_leaves_the_old_gif_and_its_own_error(error, tmp_path):
    def fail():
        with recording(str(tmp_path / "run.gif"), 20) as record:
            record(game_of("##"))
            raise error

    (tmp_path / "run.gif").write_text("old")
    with pytest.raises(type(error)) as raised:
        fail()
    assert raised.value is error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("..... ..... ....#", "... ..#"),
        ("##### ##### #####", "### ###"),
        ("..... ..... .....", "... ..."),
        ("###. ##.. ...# ..##", "#. .#"),
    ],
)
def test_shrinking_lights_the_squares_that_are_as_full_as_the_board(before, after):
    assert np.array_equal(shrink(cells_of(before), 2), cells_of(after))


def test_a_game_is_a_picture_in_a_notebook_or_else_text(monkeypatch):
    game = game_of(".#.. ..#. ###.")
    assert shows(dark(Image.open(io.BytesIO(game._repr_png_()))), game.cells)
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert game._repr_png_() is None


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ("--fps 5", 2, "--fps needs --play"),
        ("--fps 5 -o run.gif --to rle", 2, "--fps needs --play"),
        ("--fps 51 -o run.gif", 2, "from 0.01 to 50"),
        ("--play", 2, "--play needs a terminal"),
        ("--play --print population", 2, "--play and --print population"),
        ("-o nowhere/run.gif", 1, "nowhere/run.gif"),
    ],
)
def test_refusals_come_before_the_run(flags, status, words, tmp_path):
    assert words in refusal(call(10**12, GLIDER, *flags.split(), cwd=tmp_path), status)


@pytest.mark.parametrize("args", [[10**12, GLIDER, "-o", "run.gif"], ["measure", 10**12, "--plot", "m.png"]])
def test_a_missing_extra_says_what_to_install(args, tmp_path):
    bare = "import sys; sys.modules.update(PIL=None, matplotlib=None); import glife.cli as c; exit(c.main())"
    command = [sys.executable, "-c", bare, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)
    assert "[plot]" in refusal(done, 1)
