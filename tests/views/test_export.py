"""No result is written over one of the command's own inputs."""

import os
import shutil

import pytest

from support import BOARDS, ROOT, call, refusal, run

GLIDER = BOARDS / "glider.txt"


@pytest.mark.parametrize("target", ["x.{}", "./x.{}", "link.{}"])
@pytest.mark.parametrize(
    ("command", "extension"), [("1 -o", "gif"), ("trace 1 -o", "json"), ("measure 1 --plot", "svg")]
)
def test_a_result_does_not_replace_the_board(command, extension, target, tmp_path):
    board = shutil.copy(GLIDER, tmp_path / f"x.{extension}")
    os.link(board, tmp_path / f"link.{extension}")
    assert "is also the board" in refusal(
        call(*command.split(), target.format(extension), board, cwd=tmp_path), 2
    )
    assert board.read_bytes() == GLIDER.read_bytes()


@pytest.mark.parametrize(("command", "name"), [("1", "k.gif"), ("1", "k.txt"), ("trace 1", "k.html")])
def test_a_result_does_not_replace_the_kernel(command, name, tmp_path):
    shutil.copy(ROOT / "docs/lab/kernel.py", tmp_path / name)
    done = call(*command.split(), GLIDER, "--kernel", f"{name}:step", "-o", name, cwd=tmp_path)
    assert "is also the kernel" in refusal(done, 2)


def test_nor_the_board_behind_standard_input(tmp_path):
    with open(board := shutil.copy(GLIDER, tmp_path / "x.gif")) as file:
        assert "is also the board" in refusal(run(1, "-", "-o", board, stdin=file), 2)


def test_the_last_board_may_replace_the_seed(tmp_path):
    board = shutil.copy(GLIDER, tmp_path / "a.txt")
    assert call(1, board, "-o", board).returncode == 0
    assert board.read_text() == call(1, GLIDER, "-o", "-").stdout
