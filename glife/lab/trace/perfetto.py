"""A trace in Chrome's Trace Event Format, which Perfetto opens. Its times are microseconds."""

import json

from glife.lab.trace.record import Span, Trace, Wait, thread_name

FORMAT = 1


def as_json(trace: Trace) -> str:
    def complete(name: str, category: str, part: Span | Wait, **args: object) -> dict[str, object]:
        # Whole nanoseconds, and one less at the end, or rounding would make neighbours seem to overlap.
        start, end = round(part.start * 1e9), round(part.end * 1e9)
        event = {"name": name, "cat": category, "ph": "X", "pid": 1, "tid": part.thread + 1}
        times = {"ts": start / 1e3, "dur": max(end - start - 1, 0) / 1e3}
        return event | times | {"args": {"generation": part.generation, **args}}

    events: list[dict[str, object]] = [
        {"name": "process_name", "ph": "M", "pid": 1, "args": {"name": "glife"}}
    ]
    for thread in range(trace.threads):
        name = {"name": f"thread {thread_name(thread)}"}
        events.append({"name": "thread_name", "ph": "M", "pid": 1, "tid": thread + 1, "args": name})
    for span in trace.spans:
        first, last, cpu = span.columns[0], span.columns[-1], round(span.cpu * 1e6, 3)
        details = {"first_column": first, "last_column": last, "cpu_us": cpu}
        events.append(complete(f"columns {first}-{last}", "stripe", span, **details))
    events += [complete("wait", "wait", wait) for wait in trace.waits]
    for generation, opened in enumerate(trace.barriers, 1):
        instant = {"name": "barrier", "cat": "barrier", "ph": "i", "s": "p", "pid": 1, "tid": 1}
        events.append(instant | {"ts": round(opened * 1e6, 3), "args": {"generation": generation}})
    about = {"format": FORMAT, "settings": str(trace.plan), "caveat": trace.caveat}
    return json.dumps({"traceEvents": events, "otherData": about}) + "\n"
