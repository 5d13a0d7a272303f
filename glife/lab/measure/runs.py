"""Which rules die, which saturate, and which hover? Run each on one board, and measure every generation."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from glife import measures
from glife.cells import Cells
from glife.errors import UsageError, notice
from glife.formats import Board
from glife.kernels.numpy import advance
from glife.rule import Rule, parse_rule
from glife.views.progress import progress_bar

CLASSICS = ("life", "highlife", "seeds", "daynight")
MEASURES = ("block_entropy", "entropy_rate", "mutual_information", "lz_complexity")
RECORD = np.dtype([("population", np.int64), *((name, float) for name in ("density", *MEASURES))])

CROWDED = 0.15  # between Life's soups, which thin out to a few per cent, and Seeds, which boils at 21%
BATCH = 2**20  # cells; counting phrases is far cheaper for many generations at once


class Run(NamedTuple):
    """What one rule made of the board."""

    rule: Rule
    records: "np.typing.NDArray[np.void]"  # a RECORD for each generation, from the seed on
    cycle: range | None  # the generations that repeat for ever, if a board came round again

    @property
    def late_density(self) -> float:
        """The mean density over the last quarter of the run."""
        return float(self.records["density"][len(self.records) * 3 // 4 :].mean())

    @property
    def verdict(self) -> str:
        if self.records["population"][-1] == 0 and 0 not in self.rule.born:  # B0 fills an empty board
            return "dies"
        return "saturates" if self.late_density >= CROWDED else "hovers"


def choose_rules(names: Sequence[str] | None) -> list[Rule]:
    """Each rule once, in the order given. With no names, the classics."""
    return list(dict.fromkeys(map(parse_rule, names or CLASSICS)))


def run_rules(board: Board, rules: Sequence[Rule], generations: int) -> list[Run]:
    if board.cells.shape[1] < 2:
        raise UsageError("the measures work along rows, so the board needs two columns or more")
    if parse_rule(board.rule) not in (*rules, parse_rule("life")):
        notice(f"the file's own rule is not among those measured; --rule {board.rule} measures it")
    if generations >= 2**48:
        raise MemoryError(f"the measures of {generations} generations do not fit")
    with progress_bar(len(rules) * (generations + 1), "generation") as progress:
        return [_run(board, rule, generations, progress) for rule in rules]


def _run(board: Board, rule: Rule, generations: int, progress: Callable[[int], None]) -> Run:
    records, done = np.empty(generations + 1, RECORD), 0
    orbit = Orbit(board, rule)
    boards = islice(orbit, len(records))
    while batch := list(islice(boards, max(1, BATCH // board.cells.size))):
        records[done : done + len(batch)] = _measure(batch)
        done += len(batch)
        progress(len(batch))
    if orbit.cycle:  # the rest has been measured already
        records[done:] = np.resize(records[orbit.cycle.start : done], len(records) - done)
        progress(len(records) - done)
    return Run(rule, records, orbit.cycle)


class Orbit:
    """The generations of a board, until one comes round again. `cycle` is set then."""

    def __init__(self, board: Board, rule: Rule) -> None:
        self._board, self._rule = board, rule
        self.cycle: range | None = None

    def __iter__(self) -> Iterator[Cells]:
        cells = self._board.cells
        seen: dict[bytes, int] = {}
        for generation in count():
            fingerprint = blake2b(np.packbits(cells).tobytes(), digest_size=16).digest()
            if fingerprint in seen:
                self.cycle = range(seen[fingerprint], generation)
                return
            seen[fingerprint] = generation
            yield cells
            cells = advance(cells, self._rule, self._board.edges == "wrap")


def _measure(boards: list[Cells]) -> list[tuple[float, ...]]:
    complexities = measures.lz_by_row(np.concatenate(boards)).reshape(len(boards), -1).mean(axis=1)
    return [
        (
            population := int(np.count_nonzero(cells)),
            population / cells.size,
            measures.block_entropy(cells),
            measures.entropy_rate(cells),
            measures.mutual_information(cells),
            complexity,
        )
        for cells, complexity in zip(boards, complexities, strict=True)
    ]
