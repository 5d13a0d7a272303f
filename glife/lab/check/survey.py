"""A survey is one tick of the program on several soups of one shape. It shows where the wrong cells lie."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glife.cells import Cells
from glife.lab.check.boards import Shape, soup
from glife.lab.check.examiner import Examiner
from glife.lab.check.trial import Trial
from glife.rule import Rule

Mask: TypeAlias = NDArray[np.bool_]

FILLS = (0.35, 0.5, 0.2, 0.8, 0.4)  # between them they hold every neighbour count, for dead and live cells
ROWS, COLUMNS = 0, 1  # the axes of a board
LINES = ("row", "column")
SIDES = {"top": (ROWS, 0), "bottom": (ROWS, -1), "left": (COLUMNS, 0), "right": (COLUMNS, -1)}
DIRECTIONS = {
    "upper left": (-1, -1),
    "upper": (-1, 0),
    "upper right": (-1, 1),
    "left": (0, -1),
    "right": (0, 1),
    "lower left": (1, -1),
    "lower": (1, 0),
    "lower right": (1, 1),
}
INSIDE = np.s_[:, 1:-1, 1:-1]  # the cells of a survey that no mistake at the edges can reach


@dataclass(frozen=True, eq=False)
class Survey:
    """`before`, `expected` and `found` are stacks of boards, indexed by soup, row and column."""

    generation: int
    seeds: list[Cells]
    before: Cells
    expected: Cells
    found: Cells

    @property
    def shape(self) -> Shape:
        return self.seeds[0].shape

    @cached_property
    def wrong(self) -> Mask:
        return np.asarray(self.found != self.expected)

    @cached_property
    def places(self) -> Mask:
        """The places on the board that were wrong in any soup."""
        return np.asarray(self.wrong.any(axis=0))

    def wrong_lines(self, axis: int) -> Mask:
        """For each row or each column, whether it holds a wrong cell."""
        return np.asarray(self.places.any(axis=1 - axis))

    def skipped_lines(self, axis: int) -> Mask:
        """For each row or each column, whether it is wrong in the way of one that nobody computed."""
        # A line's two ends also belong to other lines, which may have been computed.
        before, found, wrong = (
            np.moveaxis(stack, axis + 1, 0)[:, :, 1:-1] for stack in (self.before, self.found, self.wrong)
        )
        frozen, cleared, filled = ((found == value).all(axis=(1, 2)) for value in (before, 0, 1))
        return np.asarray((frozen | cleared | filled) & wrong.any(axis=(1, 2)))

    def only_near_edges(self, depth: int) -> bool:
        return not self.places[depth:-depth, depth:-depth].any()


def take_survey(examiner: Examiner, shape: Shape, generation: int) -> Survey | None:
    """Look at the tick that makes this generation. None if a run fails to give a board, or all are right."""
    trials: list[Trial] = []
    for seed, fill in enumerate(FILLS):
        trials.append(examiner.run(soup(shape, fill, seed), generation))
        if trials[-1].answer.fault:
            return None
    survey = Survey(
        generation,
        seeds=[trial.board for trial in trials],
        before=np.stack([trial.expected[-2] for trial in trials]),
        expected=np.stack([trial.expected[-1] for trial in trials]),
        found=np.stack([trial.printed[-1] for trial in trials]),
    )
    return survey if survey.wrong.any() else None


def shifted(stack: Cells, down: int, right: int) -> Cells:
    """Each cell's neighbour in one direction, with none beyond the edges."""
    _, rows, cols = stack.shape
    return np.pad(stack, [(0, 0), (1, 1), (1, 1)])[:, 1 + down :, 1 + right :][:, :rows, :cols]


def neighbours(stack: Cells) -> Cells:
    """How many of each cell's neighbours are live."""
    return np.asarray(sum(shifted(stack, *step) for step in DIRECTIONS.values()), np.uint8)


def decided_by(survey: Survey, directions: Iterable[str]) -> bool:
    """Whether inner cells that were alike, and alike in these neighbours, always came out alike."""
    patterns = survey.before.astype(int)
    for direction in directions:
        patterns = 2 * patterns + shifted(survey.before, *DIRECTIONS[direction])
    patterns, found = patterns[INSIDE], survey.found[INSIDE]
    return not np.isin(patterns[found == 0], patterns[found == 1]).any()


def explained(survey: Survey, rule: Rule, fewest: Cells, most: Cells) -> Mask:
    """The cells that came out as the rule says for some neighbour count from `fewest` to `most`."""
    fits = np.zeros_like(survey.wrong)
    for count in range(9):
        outcome = np.where(survey.before, count in rule.survive, count in rule.born)
        fits |= (fewest <= count) & (count <= most) & (outcome == survey.found)
    return fits


def name_lines(axis: int, lines: Mask, most: int = 8) -> str:
    """For example, `columns 16, 17, 33, 34`."""
    numbers = [str(number) for number in np.flatnonzero(lines)]
    more = f" and {len(numbers) - most} more" if len(numbers) > most else ""
    return f"{LINES[axis]}{'s' * (len(numbers) > 1)} {', '.join(numbers[:most])}{more}"


def size(shape: Shape) -> str:
    return "x".join(map(str, shape))
