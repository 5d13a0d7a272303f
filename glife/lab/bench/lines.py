"""Which results of a comparison make one line of a plot, and how that line looks."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from glife.errors import counted
from glife.lab.bench.results import Record, grouped, has_thread_per_tile, tile_count

# The lengths have no common factor, so lines differ in all three, and can be told apart in grey too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c564b")
MARKERS = "os^vDxP<>"
DASHES = ("-", "--", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (2, 1)))


class Line(NamedTuple):
    family: str  # its kernel, schedule and partition
    workers: str
    results: list[Record]
    style: dict[str, Any]

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.family, self.workers))) or "the program"


def lines_of(found: Record) -> list[Line]:
    results, lines = found["results"], list[Line]()
    cut_across = any(result.get("partition") in ("rows", "tiles") for result in results)
    for (kernel, schedule, partition), family in grouped(results, "kernel", "schedule", "partition").items():
        name = ", ".join([kernel, schedule] + [partition] * cut_across) if schedule else ""
        if len(family) == 1 < len(results) and family[0]["baseline"] and schedule:
            continue  # a baseline has a level line of its own
        for workers, members in by_workers(found, family):
            k = len(lines)
            looks = {"color": COLOURS, "marker": MARKERS, "linestyle": DASHES}
            lines.append(Line(name, workers, members, {key: of[k % len(of)] for key, of in looks.items()}))
    return lines


def by_workers(found: Record, family: list[Record]) -> Iterator[tuple[str, list[Record]]]:
    """A line for each number of workers, from the most down. Where tiles are too few for them, fewer run."""
    if has_thread_per_tile(family[0]):
        yield (
            f"a thread to a {'tile' if family[0].get('partition') in ('rows', 'tiles') else 'stripe'}",
            family,
        )
    elif "program" in found:
        for (count,), line in reversed(grouped(family, "workers").items()):
            yield counted(count, "thread") if count else "", line
    else:
        counts = {r["workers"] for r in family if r["workers"] < tile_count(found, r) or r["auto"]}
        for count in sorted(counts | {max(r["workers"] for r in family)}, reverse=True):
            line = [
                r
                for r in family
                if r["workers"] == (count if r["auto"] else min(count, tile_count(found, r)))
            ]
            yield "up to " * any(r["workers"] < count for r in line) + counted(count, "worker"), line
