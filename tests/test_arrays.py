"""Arrays that come from elsewhere, and settings of the wrong type."""

import numpy as np
import pytest
from PIL import Image

import glife
from glife.formats import catalog
from glife.measures import block_entropy

from support import BOARDS, soup


def test_a_one_bit_picture_is_a_board():
    cells = soup(5, 9)
    pixels = np.array(Image.fromarray(cells * 255).convert("1"))
    assert pixels.view(np.uint8).max() == 255
    game = glife.Game(pixels)
    assert game.cells.tolist() == glife.CA2D.life(state=pixels).state.tolist() == cells.tolist()
    game.cells = pixels[::-1]
    assert game.cells.tolist() == cells[::-1].tolist()
    assert block_entropy(pixels, 3) == block_entropy(cells, 3)


@pytest.mark.filterwarnings("ignore:this pattern was made")
@pytest.mark.parametrize("format", catalog.WRITERS)
def test_any_array_is_saved_like_a_game(format, tmp_path):
    cells = soup(9, 11).T
    glife.save(glife.Game(cells), tmp_path / "game", format=format)
    for array in (cells, cells.tolist(), cells.astype(float), (cells * 255).view(bool)):
        glife.save(array, tmp_path / "array", format=format)
        assert (tmp_path / "array").read_bytes() == (tmp_path / "game").read_bytes()


@pytest.mark.parametrize("value", [2.5, b"life", [3], ([3], [2, 3]), object()])
def test_a_setting_of_the_wrong_type_is_named(value, tmp_path):
    for setting in [
        "rule",
        "edges",
        "format",
        "pad",
        "max_cells",
        "workers",
        "schedule",
        "kernel",
        "partition",
    ]:
        with pytest.raises(ValueError, match=setting):
            glife.load(BOARDS / "glider.txt", **{setting: value})
    with pytest.raises(ValueError, match="format"):
        glife.save([[1]], tmp_path / "a.txt", format=value)
