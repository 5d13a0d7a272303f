"""A trace as text: who computed which columns, the board in their colours, and each thread's times."""

from itertools import groupby

from glife.errors import counted
from glife.lab.trace.record import Span, Trace, thread_name
from glife.views.picture import densities
from glife.views.table import table
from glife.views.text import duration

TINTS = (153, 223, 157, 218, 183, 229, 123, 252)  # pale backgrounds, of the terminal's 256 colours
MOST_GENERATIONS, MOST_ROWS, MOST_THREADS, MOST_RANGES = 6, 32, 16, 4


def as_text(trace: Trace, screen_width: int, colour: bool) -> str:
    plan, generations, (rows, cols) = trace.plan, len(trace.barriers), trace.plan.shape
    margin = len(f"gen {generations}  ")
    across, down = -(-cols // max(8, screen_width - margin)), -(-rows // MOST_ROWS)
    shown = range(0, cols, across)  # the column that stands for each character
    stripe_at = [col // plan.slice_width for col in shown]
    count = plan.tile_count

    def owners(generation: int) -> list[int]:
        return [trace.spans[(generation - 1) * count + stripe].thread for stripe in stripe_at]

    def line(label: str, marks: list[str], threads: list[int]) -> str:
        runs = groupby(zip(threads, marks, strict=True), key=lambda pair: pair[0])
        return label.ljust(margin) + "".join(tinted("".join(m for _, m in run), t) for t, run in runs)

    def tinted(text: str, thread: int) -> str:
        return f"\x1b[38;5;16;48;5;{TINTS[thread % len(TINTS)]}m{text}\x1b[0m" if colour else text

    lines = [f"{counted(generations, 'generation')} of {rows}x{cols}: {plan}", ""]
    lines.append("A | starts each stripe, and a letter is the thread that computed it.")
    seams = "".join(
        "|" if k == 0 or stripe != stripe_at[k - 1] else " " for k, stripe in enumerate(stripe_at)
    )
    lines.append(" " * margin + seams.rstrip())
    for generation in range(1, generations + 1)[-MOST_GENERATIONS:]:
        threads = owners(generation)
        lines.append(line(f"gen {generation}", [thread_name(thread)[-1] for thread in threads], threads))
    for k, row in enumerate(densities(trace.cells, down, across).tolist()):
        marks = ["#" if share >= 0.5 else "+" if share >= 0.2 else ":" if share else "." for share in row]
        lines.append(line("" if k else "board", marks, threads))
    if trace.threads > 26:
        lines.append(f"There were {trace.threads} threads, so a letter comes round again after Z.")
    if across * down > 1:
        lines.append(
            f"Scaled down: a character is {down}x{across} cells, from . (all dead) over : and + to #."
        )
    lines += ["", *_threads_table(trace), ""]
    lines.append(
        f"The run took {duration(trace.barriers[-1])}, with {trace.at_once:.2f} threads computing at once "
        "on average."
    )
    lines.append("Busy is wall time in stripes. Where CPU is less, the thread queued for the GIL or a core.")
    return "\n".join([*lines, trace.caveat]).rstrip() + "\n"


def _threads_table(trace: Trace) -> list[str]:
    rows = [["thread", "stripes", "busy", "CPU", "barrier wait", "columns"]]
    for thread in range(min(trace.threads, MOST_THREADS)):
        spans = [span for span in trace.spans if span.thread == thread]
        busy, cpu = sum(span.end - span.start for span in spans), sum(span.cpu for span in spans)
        waited = sum(wait.end - wait.start for wait in trace.waits if wait.thread == thread)
        rows.append(
            [thread_name(thread), str(len(spans)), *map(duration, (busy, cpu, waited)), _columns(spans)]
        )
    lines = [table(rows)]
    if trace.threads > MOST_THREADS:
        lines.append(f"... and {trace.threads - MOST_THREADS} more; -o run.html shows them all.")
    if trace.threads < trace.plan.workers:
        lines.append(f"Only {trace.threads} of the {trace.plan.workers} workers got a stripe.")
    return lines


def _columns(spans: list[Span]) -> str:
    """Every column that these spans cover, as ranges."""
    starts, stops = {span.columns.start for span in spans}, {span.columns.stop for span in spans}
    runs = zip(sorted(starts - stops), sorted(stops - starts), strict=True)
    ranges = [f"{start}-{stop - 1}" if stop - start > 1 else str(start) for start, stop in runs]
    return ", ".join(ranges[:MOST_RANGES] + ["..."] * (len(ranges) > MOST_RANGES))
