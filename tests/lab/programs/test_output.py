"""What counts as a board in a program's output."""

import pytest

from glife.lab.programs import Program
from glife.lab.programs.process import Outcome

from support import cells_of

BOARD = cells_of("##. ..#")


def read(text, right=BOARD, **description):
    return Program(["./life"], **description).read(Outcome(text.encode()), right)


@pytest.mark.parametrize(
    "text",
    [
        "Seed board:\n.#.\n##.\n\nGeneration 1:\n##.\n..#\n",
        ".#.\n##.\n##.\n..#",
        "\ufeff.#.\r\n##.\r\n\r\n##.\r\n..#\r\n",
        ".#.\r##.\r##.\r..#\r",
        "  . # . \n\n\t# # .\n\n\n# # .\n\n. . #\n",
        "Generation 0\n0 1 0\n1 1 0\nGeneration 1\n1,1,0\n0,0,1\n",
        "0\n.#.\n##.\n1\n##.\n..#\n",
        "...\n010\n110\n110\n001\ntook 0.01 s\n",
        "\x1b[2J.\x1b[1;32m#\x1b[0m.\n##.\n##.\n..#\n",
    ],
)
def test_spacing_line_ends_and_headings_are_forgiven(text):
    assert [board.tolist() for board in read(text).boards] == [
        [[0, 1, 0], [1, 1, 0]],
        [[1, 1, 0], [0, 0, 1]],
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "printed nothing"),
        ("Welcome!\nGoodbye!\n", "Its last line on standard output is 'Goodbye!'."),
        ("\x1b]0;title\x07\u202e\n", r"'\x1b]0;title\x07\u202e'"),
        ("x" * 9999, "'" + "x" * 120 + "'..."),
        (".#.\n##.\n#.\0\n.#\0\n", "a row of length 2"),
        (".#.\n##\n", "a row of length 2 for a 2x3 board"),
        (".#.\n##.\n...\n", "printed, 3, makes no whole 2x3 boards"),
    ],
    ids=["empty", "no board", "control characters", "long line", "unset memory", "ragged", "extra row"],
)
def test_anything_else_is_described(text, words):
    answer = read(text)
    assert answer.fault == "bad-output"
    assert words in answer.detail
