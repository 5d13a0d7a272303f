"""A comparison's findings as text, Markdown and CSV."""

import math

import regex

from glife.errors import counted
from glife.lab.bench.results import Record
from glife.lab.bench.sweep import Contender
from glife.schedules import SCHEDULES
from glife.views.export import csv_text
from glife.views.table import table
from glife.views.text import amount, duration, figures

HEADINGS = "kernel,schedule,width,workers,generation,spread,cells/s,speed-up,efficiency,CPU/wall,note"
SHORT_RUN = 0.002  # seconds; about ten hand-overs


def as_text(found: Record) -> str:
    return f"{heading(found)}\n\n{table(rows(found))}\n\n" + "\n".join(conclusions(found)) + "\n"


def as_markdown(found: Record) -> str:
    def escaped(text: str) -> str:
        return regex.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))

    lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in rows(found)]
    lines.insert(1, "| --- | --- |" + " ---: |" * 8 + " --- |")
    return "\n\n".join([escaped(heading(found)), "\n".join(lines), *map(escaped, conclusions(found))]) + "\n"


def as_csv(found: Record) -> str:
    """One row for each setting. The board and the machine are repeated, so that files can be joined."""
    records = [
        result | {"seconds": " ".join(map(repr, result["seconds"]))} | found["board"] | found["machine"]
        for result in found["results"]
    ]
    return csv_text([list(records[0]), *(list(record.values()) for record in records)])


def heading(found: Record) -> str:
    board, machine = found["board"], found["machine"]
    runs = counted(max(len(result["seconds"]) for result in found["results"]), "run")
    return (
        f"{board['rows']}x{board['cols']}, {board['rule']}, {board['edges']} edges; "
        f"the median of {runs if found['complete'] else f'up to {runs} (interrupted)'}.\n"
        f"{machine['cpu']}, {counted(machine['usable_cpus'], 'usable core')}, "
        f"Python {machine['python']}, GIL {'on' if machine['gil'] else 'off'}."
    )


def setting_of(record: Record) -> Contender:
    return Contender(*(record[name] for name in Contender._fields))


def rows(found: Record) -> list[list[str]]:
    picks = set(map(setting_of, found["auto_picks"]))
    lines = [HEADINGS.split(",")]
    for result in found["results"]:
        notes = {
            result["rank"]: result["rank"] != "slower",
            "auto": setting_of(result) in picks,
            "baseline": result["baseline"],
        }
        lines.append(
            [
                *map(str, setting_of(result)),
                duration(result["seconds_per_generation"]),
                "-" if result["spread"] is None else f"{result['spread']:.0%}",
                amount(result["cells_per_second"]),
                f"{result['speedup']:.{2 if result['speedup'] >= 0.1 else 4}f}",
                f"{result['efficiency']:.0%}",
                f"{result['cpu_over_wall']:.2f}",
                ", ".join(note for note, holds in notes.items() if holds),
            ]
        )
    return lines


def conclusions(found: Record) -> list[str]:
    timed = set(map(setting_of, found["results"]))
    untimed = [pick for pick in map(setting_of, found["auto_picks"]) if pick not in timed]
    sentences = [f"Not timed here, auto would pick: {pick}." for pick in untimed]
    if min(min(result["seconds"]) for result in found["results"]) < SHORT_RUN:
        sentences.append("Some runs are so short that starting them counts: raise --generations.")
    for kernel in dict.fromkeys(result["kernel"] for result in found["results"]):
        sentences += _lesson([result for result in found["results"] if result["kernel"] == kernel])
    return sentences


def _lesson(results: list[Record]) -> list[str]:
    """What one kernel's results say: where narrow stripes cost most, and what won."""
    best = next(result for result in results if result["rank"] == "fastest")
    baseline = next(result for result in results if result["baseline"])
    if any(result["spread"] is None for result in results):
        return [f"Fastest was {setting_of(best)}, but it takes 3 runs or more to tell that from noise."]
    sentences = []
    worst = min(results, key=lambda result: result["speedup"])
    narrow = worst["stripes"] > (1 if SCHEDULES[worst["schedule"]].thread_per_tile else worst["workers"])
    if worst["speedup"] < 0.5 and narrow:
        extra = (worst["seconds_per_generation"] - baseline["seconds_per_generation"]) / worst["stripes"]
        sentences.append(
            f"Narrow stripes pay overhead: {setting_of(worst)} took {figures(1 / worst['speedup'])} times "
            f"as long as one stripe, about {duration(extra)} more for each stripe."
        )
    ties = sum(result["rank"] == "tie" for result in results)
    fastest = f"Fastest was {setting_of(best)}" + (
        f", in a tie with {counted(ties, 'other')}" if ties else ""
    )
    if baseline["rank"] != "slower":
        return [*sentences, f"{fastest}: nothing beat one worker on one stripe by more than the noise."]
    if best["workers"] > 1 and best["cpu_over_wall"] > 1.1:
        busy = f"one stripe kept 1 core busy, and the fastest setting {best['cpu_over_wall']:.1f}"
        sentences.append(f"Wide stripes leave cores idle: {busy}.")
    if best["speedup"] > 1.1 * best["workers"]:
        sentences.append(
            "The speed-up is more than the workers explain. Either the smaller stripes fit a cache, or the "
            "machine's speed swung: repeat with more --runs before you quote it."
        )
    doubt = best["speedup"] * math.hypot(best["spread"], baseline["spread"])
    gain = f"{best['speedup']:.2f} (+/- {doubt:.2f}) times as fast as one worker on one stripe"
    return [*sentences, f"{fastest}: {gain}."]
