"""A trial is one run of the program, set beside the right answer. An examiner makes trials."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from glife.cells import Cells
from glife.kernels.numpy import advance
from glife.lab.check.output import BadOutput, find_rows, read_boards
from glife.rule import Rule


class Answer(NamedTuple):
    """What a run gave: its standard output, or a fault (`hang`, `crash`, `bad-output`) and its story."""

    text: str
    fault: str | None = None
    detail: str = ""


Program: TypeAlias = Callable[[Cells, int], Answer]  # takes a board and a number of generations


class Finding(NamedTuple):
    cause: str
    evidence: str


class WrongCell(NamedTuple):
    generation: int
    row: int
    column: int
    expected: int
    found: int


@dataclass(frozen=True, eq=False)
class Trial:
    expected: list[Cells]  # the seed, then every generation
    printed: list[Cells]
    answer: Answer

    @property
    def board(self) -> Cells:
        return self.expected[0]

    @property
    def generations(self) -> int:
        return len(self.expected) - 1

    @cached_property
    def found(self) -> dict[int, Cells]:
        """The printed boards, by the generation that each stands for."""
        if len(self.printed) == 1:
            return {self.generations: self.printed[0]}
        if len(self.printed) == 2:
            return {0: self.printed[0], self.generations: self.printed[1]}
        return dict(enumerate(self.printed[: self.generations + 1]))

    @cached_property
    def wrong_cell(self) -> WrongCell | None:
        """The first one, in reading order, of the first generation that was printed wrong."""
        for generation, found in self.found.items():
            expected = self.expected[generation]
            for row, col in np.argwhere(found != expected)[:1].tolist():
                return WrongCell(generation, row, col, int(expected[row, col]), int(found[row, col]))
        return None

    @property
    def passed(self) -> bool:
        return self.answer.fault is None and self.wrong_cell is None


class Hung(Exception):
    """A run did not end. Each such run costs a whole timeout, so the examination stops at the first."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial


class Examiner:
    """Runs one program on any board, and keeps count of the runs and the time."""

    def __init__(self, program: Program, rule: Rule, wrap: bool, clock: Callable[[], float] = time.monotonic):
        self.program, self.rule, self.wrap, self.clock = program, rule, wrap, clock
        self.started = clock()
        self.runs = 0

    @property
    def seconds(self) -> float:
        return self.clock() - self.started

    def run(self, board: Cells, generations: int) -> Trial:
        self.runs += 1
        printed, answer = read(self.program(board, generations), board, generations)
        trial = Trial(history(board, generations, self.rule, self.wrap), printed, answer)
        if answer.fault == "hang":
            raise Hung(trial)
        return trial


def history(board: Cells, generations: int, rule: Rule, wrap: bool) -> list[Cells]:
    boards = [board]
    for _ in range(generations):
        boards.append(advance(boards[-1], rule, wrap))
    return boards


def read(answer: Answer, board: Cells, generations: int) -> tuple[list[Cells], Answer]:
    """The boards in an answer, and the answer with any fault that reading it brought to light."""
    if answer.fault:
        return [], answer
    try:
        boards = read_boards(answer.text, board.shape)
    except BadOutput as error:
        return [], Answer(answer.text, "bad-output", str(error))
    if len(boards) not in (1, 2, generations + 1):
        detail = f"It printed {len(boards)} boards. The seed and the generations make {generations + 1}."
        return boards, Answer(answer.text, "bad-output", detail)
    return boards, answer


def disagree(one: Trial, other: Trial) -> bool:
    """Whether two runs that both ended well printed different cells. Headings may differ, as timings do."""
    texts = one.answer.text, other.answer.text
    return "crash" not in (one.answer.fault, other.answer.fault) and find_rows(texts[0]) != find_rows(
        texts[1]
    )
