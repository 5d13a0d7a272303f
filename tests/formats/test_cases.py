"""The model-labelled examples in `cases/`: each gives its board, or a refusal with the right words."""

import json
import re
from argparse import ArgumentParser
from pathlib import Path

import pytest

from glife import BoardError, Game
from glife.cli import boards

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text())


def read_case(case):
    parser = ArgumentParser()
    for name in ("file", "--rule", "--edges"):
        parser.add_argument(name)
    boards.add_reading_flags(parser)
    return boards.read(parser.parse_args([str(FOLDER / case["file"]), *case["args"]]))


def cases_with(key):
    return pytest.mark.parametrize("case", [case for case in CASES if key in case], ids=lambda c: c["file"])


@cases_with("board")
@pytest.mark.usefixtures("any_blocks")
def test_good_file_gives_its_board(case):
    board = read_case(case)
    with Game(board.cells, board.rule, board.edges) as game:
        game.run(case["generations"])
        assert str(game).split() == case["board"]


@cases_with("error")
def test_bad_file_is_refused_with_its_cause(case):
    with pytest.raises(BoardError) as caught:
        read_case(case)
    message = str(caught.value).removeprefix(str(FOLDER / case["file"]))
    assert [words for words in case["error"] if not re.search(words, message, re.IGNORECASE)] == []
