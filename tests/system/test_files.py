import errno
import os
import sys

import pytest

from support import BOARDS, call, refusal

GLIDER = BOARDS / "glider.txt"


@pytest.mark.parametrize("name", ["nodir/", f"nodir{os.sep}", "nodir/.", "nodir/sub/.."])
def test_the_name_of_a_folder_never_becomes_a_file(name, tmp_path):
    assert "Is a directory" in refusal(call(1, GLIDER, "-o", name, cwd=tmp_path), 1)
    assert os.listdir(tmp_path) == []


def test_a_result_that_cannot_take_its_place_is_kept(tmp_path, monkeypatch):
    def busy(*_):
        raise OSError(errno.EBUSY, "Busy")

    if sys.platform != "win32":  # there it is enough that the file is open
        monkeypatch.setattr(os, "replace", busy)
    (tmp_path / "out.txt").write_text("precious")
    with open(tmp_path / "out.txt") as held:
        for kept in ("out.new.txt", "out.new-2.txt"):
            said = refusal(call(0, GLIDER, "-o", "out.txt", cwd=tmp_path), 1)
            assert said.startswith("glife: out.txt: ")
            assert said.endswith(f"so the result is saved as {tmp_path / kept}\n")
            assert (tmp_path / kept).read_text() == GLIDER.read_text()
        assert held.read() == "precious"
    assert len(os.listdir(tmp_path)) == 3


def test_the_null_device_takes_a_board_and_is_no_terminal(tmp_path, monkeypatch):
    from glife.system.console import moves_cursor

    assert (call(1, GLIDER, "-o", os.devnull, cwd=tmp_path).returncode, os.listdir(tmp_path)) == (0, [])
    with open(os.devnull, "w") as null:
        monkeypatch.setattr(sys, "stdout", null)
        assert not moves_cursor()
