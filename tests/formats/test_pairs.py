"""Lists of live cells, and JSON and Python lists."""

import json

import numpy as np
import pytest

import glife
from glife.formats.layouts import draw_pairs

from support import soup

BOARD = ".#... ..#.# #...."
PAIRS = [(0, 1), (1, 2), (1, 4), (2, 0)]


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize("line", ["{} {}", "{},{}", "({}, {})", "[{},{}],", "{}\t{}\t1", "{};{}"])
@pytest.mark.parametrize("heading", ["3 5 9 4", "3\n5\n9\n4", "3 5", "3\n5", "3,5\n4", "3x5", "Glider\n3 5"])
def test_pairs_under_a_size_have_the_row_first(shown, notices, heading, line):
    assert shown("\n".join([heading, *(line.format(y, x) for y, x in PAIRS)])) == BOARD
    assert "a row and then a column" in notices()[-1]
    assert shown("\n".join([heading, *(line.format(x, y) for y, x in PAIRS)]), pairs="xy") == BOARD
    assert not any("--pairs" in said for said in notices())


@pytest.mark.parametrize(
    "text",
    [
        "1 0\n2 1\n4 1\n0 2",
        "-9 -1\n-8 0\n-6 0\n-10 1",
        '"1","0"\n"2","1"\n"4","1"\n"0","2"',
        "x,y\n1,0\n2,1\n4,1\n0,2",
        "4\n1 0\n2 1\n4 1\n0 2",
        "1 0 1\n2 1 1\n4 1 1\n0 2 1",
        "a 1 0\na 2 1\na 4 1\na 0 2\np\n",
        "{(1, 0), (2, 1), (4, 1), (0, 2)}",
        "cells = [(1, 0), (2, 1),\n  (4, 1), (0, 2)]",
        json.dumps([[1, 0], [2, 1], [4, 1], [0, 2]], indent=2),
    ],
)
def test_bare_pairs_have_the_column_first(shown, notices, text):
    assert shown(text) == BOARD
    assert "a column and then a row, and no size is stated; --pairs yx" in notices()[-1]


def test_life_106_takes_an_order_too(shown):
    assert shown("#Life 1.06\n0 1\n1 2\n1 4\n2 0", pairs="yx") == BOARD


def test_list_goes_before_a_picture_under_an_unusual_size(shown):
    assert shown("2 4\n2 4\n0 0 1 0\n0 0 0 1") == "##.. #..."
    assert shown("2\n2\n0 1\n1 0", format="sized") == ".# #."


def test_one_number_that_is_no_count_is_the_side(shown):
    assert shown("3\n0 1\n2 2") == ".#. ... ..#"


def test_second_pair_is_a_cell_unless_it_is_off_the_board(shown, notices):
    assert shown("3 3\n2 1\n0 0") == "#.. ... .#."
    assert "--format list" in notices()[0]
    assert shown("3 3\n2 1\n0 0", format="list") == shown("3 3\n50 1\n0 0") == "#.. ... ..."


@pytest.mark.parametrize("heading", ["400 500 7 {count}\n", "400 500\n", "400\n500\n{count}\n"])
def test_long_list(tmp_path, heading):
    cells = soup(400, 500)
    (tmp_path / "board").write_text(heading.format(count=cells.sum()) + draw_pairs(cells, "xy"))
    assert np.array_equal(glife.load(tmp_path / "board", pairs="xy").cells, cells)


@pytest.mark.parametrize(
    "text",
    [
        "[[0,1,0],[1,1,0]]",
        "[\n  [false, true, false],\n  [true, true, false]\n]",
        "[[False, True, False], [True, True, False]]",
        "# my board\nboard = [\n  [0, 1, 0],  # top\n  (1, 1, 0),\n]",
        "[[0.0, 1.0, 0.0], [1.0, 1.0, 0.0]]",
        '{"name": "[[[", "size": [2, 3], "state": {"grid": [[0,1,0],[1,1,0]]}}',
        "{'moves': [[4, 5]], 'grid': [[0,1,0],[1,1,0]], 'author': None}",
        "[[0,1,0],\r\n[1,1,0]]".encode("utf-16"),
    ],
)
def test_list_of_rows(shown, notices, text):
    assert (shown(text), notices()) == (".#. ##.", [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4 4\n3\n0 1\n1 2", ":2: the list says 3 live cells, but has 2"),
        ("3 3 1 2\n0 0\n0 1\n1 1", ":1: the list says 2 live cells, but has 3"),
        ("4 4\n0 1\n1\n2 2\n3 3", ":3: expected a pair"),
        ("4 4\n0 1\n2 2\n3", ":4: expected a pair"),
        ("0 1 1\n1 2 0\n2 3 1", ":2: expected a pair"),
        ("4 4\n2 3\n3 x\n2 2", ":3:3: expected a whole number"),
        ("4 4\n2 3\n3 2.5\n2 2", ":3:3: expected a whole number"),
        ("a 2 3\na 3 3\nr 2 3\np", ":3:1: expected a whole number"),
        ("2 5\n4 0\n3 1", ":2: row 4, column 0 is outside the board of 2 rows and 5 columns"),
        ("[[0,1],[1]]", ": row 2 has 1 cell, but row 1 has 2"),
        ("[[0,1,2]]", ": a cell is 0 (dead) or 1 (live), but row 1 has 2"),
        ("[[0,1,0.5]]", ": a cell is 0 (dead) or 1 (live), but row 1 has 0.5"),
        ('[["0","1"]]', ": a cell is 0 (dead) or 1 (live), but row 1 has '0'"),
        ("[[[0,1]]]", ": a cell is 0 (dead) or 1 (live), but row 1 has [0, 1]"),
        ("[[]]", ": row 1 has 0 cells"),
        ("[[0,1],\n[1 0]]", ":2:4: this is neither JSON nor a Python list"),
        ("[[print(1)]]", ":1:3: this is neither JSON nor a Python list"),
        ('{"a": [[0,1]], "b": [[1,1]]}', ": expected one list of rows of 0 and 1, but found 2"),
        ('{"name": "x"}', ": expected one list of rows of 0 and 1, but found 0"),
        ("[" * 10**5, ": a file may have at most 1048576 lists, nested at most 16 deep"),
        ("[[" + "0," * 2**19 + "(0)]]", ":1:1048579: this is neither JSON nor a Python list"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_mistake_is_named_with_its_place(refused, text, message):
    assert refused(text).startswith(message)


def test_pairs_is_advised_only_if_it_would_help(refused):
    assert "--pairs xy" in refused("2 5 1 2\n4 0\n3 1")
    assert "--pairs" not in refused("2 5 1 2\n4 0\n1 3")


def test_json_has_a_limit_on_its_size(refused, monkeypatch):
    monkeypatch.setattr("glife.formats.nested.MAX_JSON_BYTES", 6)
    assert "at most 6 bytes" in refused("[[0,1]]")
