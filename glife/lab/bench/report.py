"""A comparison's findings as text, Markdown and CSV."""

import statistics
from collections.abc import Callable

import regex

from glife.errors import counted, one_line
from glife.lab.bench.lessons import conclusions
from glife.lab.bench.results import Record, doubt_of, setting_of
from glife.views.export import csv_text
from glife.views.table import table
from glife.views.text import amount, duration

# The columns of the CSV. Somebody's script counts on their places, so new ones go at the very end.
RESULT_FIELDS = (
    *(
        "kernel",
        "schedule",
        "slice_width",
        "workers",
        "stripes",
        "auto",
        "baseline",
        "generations",
        "seconds",
    ),
    *(
        "seconds_per_generation",
        "spread",
        "cells_per_second",
        "speedup",
        "efficiency",
        "cpu_over_wall",
        "rank",
    ),
)
LAST_FIELDS = ("partition", "slice_height")
WORD_COLUMNS = ("kernel", "schedule", "partition", "note")


def as_text(found: Record) -> str:
    return f"{heading(found)}\n\n{table(rows(found))}\n\n" + "\n".join(conclusions(found)) + "\n"


def as_markdown(found: Record) -> str:
    def escaped(text: str) -> str:
        return regex.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))

    cells = [list(map(escaped, row)) for row in rows(found)]
    cells.insert(1, ["---" if name in WORD_COLUMNS else "---:" for name in cells[0]])
    lines = "\n".join(f"| {' | '.join(row)} |" for row in cells)
    return "\n\n".join([escaped(heading(found)), lines, *map(escaped, conclusions(found))]) + "\n"


def as_csv(found: Record) -> str:
    """One row for each setting. The board and the machine are repeated, so that files can be joined."""
    records = [
        {name: result[name] for name in RESULT_FIELDS}
        | {"seconds": " ".join(map(repr, result["seconds"]))}
        | found["board"]
        | found["machine"]
        | {name: result[name] for name in LAST_FIELDS if name in result}
        for result in found["results"]
    ]
    return csv_text([list(records[0]), *(list(record.values()) for record in records)])


def heading(found: Record) -> str:
    board, machine = found["board"], found["machine"]
    runs = counted(max(len(result["seconds"]) for result in found["results"]), "run")
    lines = [
        f"{board['rows']}x{board['cols']}, {board['rule']}, {board['edges']} edges; "
        f"the median of {runs if found['complete'] else f'up to {runs} (interrupted)'}.",
        f"{machine['cpu']}, {counted(machine['usable_cpus'], 'usable core')}",
    ]
    if "program" in found:
        return "\n".join([one_line(" ".join(found["program"]["command"])), *lines]) + "."
    return "\n".join(lines) + f", Python {machine['python']}, GIL {'on' if machine['gil'] else 'off'}."


def rows(found: Record) -> list[list[str]]:
    """The headings, and a row for each result. A column that applies to no result is left out."""
    results, picks = found["results"], set(map(setting_of, found["auto_picks"]))
    program = "program" in found
    cut_across = any(result.get("partition") in ("rows", "tiles") for result in results)

    def column(field: str, form: Callable[..., str] = str, applies: bool = True) -> list[str]:
        values = [result.get(field) if applies else None for result in results]
        return ["-" if value is None else form(value) for value in values]

    def median(seconds: list[float]) -> str:
        return duration(statistics.median(seconds))

    def note(result: Record) -> str:
        ranked = result["rank"] != "slower" and not doubt_of(found)
        notes = {result["rank"]: ranked, "auto": setting_of(result) in picks, "baseline": result["baseline"]}
        return ", ".join(note for note, holds in notes.items() if holds)

    columns = {
        "kernel": column("kernel"),
        "schedule": column("schedule"),
        "partition": column("partition", applies=cut_across),
        "height": column("slice_height", applies=cut_across),
        "width": column("slice_width"),
        "threads" if program else "workers": column("workers"),
        "generations": column("generations", applies=program),
        "whole run": column("whole_seconds", median),
        "computing": column("seconds", median, applies=program and found["program"]["method"] != "whole"),
        "generation": column("seconds_per_generation", duration),
        "spread": column("spread", "{:.0%}".format),
        "cells/s": column("cells_per_second", amount),
        "computed": column("computed", "{:.0%}".format),
        "speed-up": column("speedup", lambda speedup: f"{speedup:.{2 if speedup >= 0.1 else 4}f}"),
        "efficiency": column("efficiency", "{:.0%}".format),
        "CPU/wall": column("cpu_over_wall", "{:.2f}".format),
        "note": list(map(note, results)),
    }
    kept = [[name, *cells] for name, cells in columns.items() if set(cells) != {"-"} or name == "spread"]
    return [list(row) for row in zip(*kept, strict=True)]
