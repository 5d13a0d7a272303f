"""A program that prints only its number of live cells is diagnosed by replaying the usual mistakes."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from glife.cells import Cells
from glife.lab.check.boards import PLAIN, ROOMY, soup
from glife.lab.check.examiner import Examiner
from glife.lab.check.run_causes import remainder_by_size
from glife.lab.check.trial import Finding, Trial, history
from glife.rule import Rule

Replay = Callable[[Cells, int], Cells]  # from a seed and a number of generations to the last board


def diagnose_count(examiner: Examiner, failure: Trial) -> Finding:
    shape = failure.board.shape if min(failure.board.shape) >= ROOMY else examiner.fit(PLAIN)
    probes = [examiner.run(soup(shape, seed=generations), generations) for generations in (1, 2, 3)]
    if not all(probe.passed for probe in probes):
        for finding, replay in mistakes(examiner):
            if all(
                probe.answer.population == replay(probe.board, probe.generations).sum() for probe in probes
            ):
                return finding
    return remainder_by_size(examiner, failure) or Finding("unknown", describe_count(failure))


def describe_count(failure: Trial) -> str:
    return f"It counts {failure.answer.population} live cells, where there are {failure.expected[-1].sum()}."


def mistakes(examiner: Examiner) -> Iterator[tuple[Finding, Replay]]:
    rule, edges = examiner.rule, examiner.edges

    def replay(rule: Rule = rule, edges: str = edges, times: int = 1, more: int = 0) -> Replay:
        return lambda board, generations: history(board, generations * times + more, rule, edges)[-1]

    def finding(cause: str, what: str) -> Finding:
        return Finding(cause, f"Its counts of live cells are those of {what}.")

    yield finding("off-by-one", "the generation before"), replay(more=-1)
    yield finding("off-by-one", "the generation after"), replay(more=1)
    for other, what in (("dead", "a board with dead edges"), ("wrap", "a torus")):
        yield finding("wrong-edges", what), replay(edges=other)
    yield finding("border-skipped", "a board whose outermost cells are cleared"), replay(edges="frozen")
    for times in range(2, 1 + max(8, examiner.threads or 0)):
        yield finding("extra-generations", f"{times} times as many generations"), replay(times=times)
    with_self = Rule(rule.born, frozenset(count - 1 for count in rule.survive if count > 0))
    yield (
        finding("counts-self", f"the rule {with_self}, in which a live cell counts itself"),
        replay(with_self),
    )
    for count in range(9):
        for other_rule in (Rule(rule.born ^ {count}, rule.survive), Rule(rule.born, rule.survive ^ {count})):
            yield finding("wrong-rule", f"the rule {other_rule}, not {rule}"), replay(other_rule)
    yield finding("in-place", "one grid that is updated as it is read"), partial(in_one_grid, rule, edges)


def in_one_grid(rule: Rule, edges: str, board: Cells, generations: int) -> Cells:
    grid = np.pad(board, int(edges == "dead")).tolist()  # dead edges are a border that is never computed
    height, width, border = len(grid), len(grid[0]), int(edges != "wrap")
    for _ in range(generations):
        for row in range(border, height - border):
            near = [grid[(row + down) % height] for down in (-1, 0, 1)]
            for col in range(border, width - border):
                alive = grid[row][col]
                count = sum(line[col - 1] + line[col] + line[(col + 1) % width] for line in near) - alive
                grid[row][col] = int(count in (rule.survive if alive else rule.born))
    return np.array(grid, np.uint8)
