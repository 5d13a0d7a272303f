"""The sentences under the table: what was found, and why. Each is said only if the figures show it."""

import math
from collections.abc import Iterator

from glife.errors import counted
from glife.lab.bench.kernel_lessons import cautions, kernel_lessons, stores_like_c
from glife.lab.bench.load import BUSY_SHARE
from glife.lab.bench.program_lessons import how_it_was_timed, program_lessons
from glife.lab.bench.results import (
    Record,
    baseline_of,
    doubt_of,
    fastest,
    grouped,
    setting_of,
)


def conclusions(found: Record) -> list[str]:
    results, doubt = found["results"], doubt_of(found)
    others = found.get("load", {}).get("others", 0)  # results of release 1.0 do not say
    sentences = [f"{reason.removesuffix('.')}." for reason in found.get("left_out", ())]
    sentences += how_it_was_timed(found) if "program" in found else cautions(found)
    if any(result["cpu_over_wall"] is None for result in results):
        sentences.append("This system's CPU clock is too coarse for CPU/wall of short runs: raise --runs.")
    if doubt:
        sentences.append(f"{doubt}{evidence_of_load(found) if found['busy'] else ''}.")
    elif others > BUSY_SHARE / 2 * max(2, found["machine"]["cpus"] or 0):
        sentences.append(f"Other programs used {others:.2f} cores, which may blur small differences.")
    for group in grouped(results, "kernel").values():
        best = setting_of(fastest(group))
        if doubt:
            sentences.append(f"Fastest was {best}, but do not conclude anything from that.")
        elif any(result["spread"] is None for result in group):
            sentences.append(f"Fastest was {best}, but it takes 3 runs or more to tell that from noise.")
        else:
            sentences += program_lessons(found) if "program" in found else kernel_lessons(found, group)
            sentences += winner(group, "program" in found)
    if "program" not in found and not any(stores_like_c(result["kernel"]) for result in results):
        sentences.append(
            "A C program keeps a byte for each cell, row after row. To time that, use --kernel bytes."
        )
    return sentences


def evidence_of_load(found: Record) -> str:
    others, waiting = found["load"]["others"], found["load"]["waiting"]
    signs = {
        f"other programs used {others:.1f} cores": others >= 0.1,
        f"a lone thread waited for a core {waiting:.0%} of the time": waiting >= 0.05,
    }
    seen = ", and ".join(sign for sign, holds in signs.items() if holds)
    return f": {seen}. Repeat this when the machine is idle"


def winner(results: list[Record], program: bool) -> Iterator[str]:
    best, baseline = fastest(results), baseline_of(results)
    ties = sum(result["rank"] == "tie" for result in results)
    won = f"Fastest was {setting_of(best)}" + (f", in a tie with {counted(ties, 'other')}" if ties else "")
    alone = setting_of(baseline) if program else "one worker on one stripe"
    if program and len(results) == 1:
        return
    if baseline["rank"] != "slower":
        yield f"{won}: nothing beat {alone} by more than the noise."
        return
    if (best["efficiency"] or 0) > 1.1 and "computed" not in best:
        yield (
            "The speed-up is more than the workers explain. Either the smaller stripes fit a cache, or the "
            "machine's speed swung: repeat with more --runs before you quote it."
        )
    doubt = best["speedup"] * math.hypot(best["spread"], baseline["spread"])
    yield f"{won}: {best['speedup']:.2f} (+/- {doubt:.2f}) times as fast as {alone}."
