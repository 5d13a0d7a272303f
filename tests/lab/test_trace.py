import json
import os
import shutil

import numpy as np
import pytest

from glife.formats import Board
from glife.lab.trace import terminal
from glife.lab.trace.record import plan_to_show, record, thread_name

from support import BOARDS, KERNELS, ROOT, SCHEDULES, call, evolve, on_terminal, refusal, soup

GLIDER = BOARDS / "glider.txt"


def trace_of(cells, generations, slice_width=None, workers=None, schedule="static", kernel="auto"):
    board = Board(cells, "B3/S23", "dead")
    plan = plan_to_show(board, generations, slice_width, workers, schedule=schedule, kernel=kernel)
    return record(board, plan, generations)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("kernel", [*KERNELS, f"{ROOT}/docs/lab/kernel.py:step"])
def test_a_trace_holds_each_stripe_once_between_its_barriers(kernel, schedule):
    trace = trace_of(soup(10, 16), 3, schedule=schedule, kernel=kernel)
    assert np.array_equal(trace.cells, evolve(soup(10, 16), 3))
    expected = [(generation, range(left, left + 2)) for generation in (1, 2, 3) for left in range(0, 16, 2)]
    assert [(span.generation, span.columns) for span in trace.spans] == expected
    opened = [0, *trace.barriers]
    for part in trace.spans + trace.waits:
        assert opened[part.generation - 1] <= part.start <= part.end <= opened[part.generation]
    assert trace.threads in {"static": [4], "cyclic": [4], "spawn": [24]}.get(schedule, [1, 2, 3, 4])
    assert bool(trace.caveat) == (kernel in ("bytes", "simd", "lazy") and schedule not in ("pool", "spawn"))


def test_without_colour_letters_name_the_threads():
    lines = call("trace", 1, GLIDER, "-w", 3, "-j", 2).stdout.splitlines()
    assert lines[3:5] == ["       |  |  |  |  |  |", "gen 1  AAAAAAAAABBBBBBB"]
    assert lines[7] == "       .#.#............"
    assert [line.split()[-1] for line in lines if line[:2] in ("A ", "B ")][-2:] == ["0-8", "9-15"]


def test_colour_is_for_a_terminal_that_wants_it():
    assert "\x1b[" in on_terminal("trace", 1, GLIDER)
    assert "\x1b[" not in on_terminal("trace", 1, GLIDER, env={"NO_COLOR": "1"})


def test_a_large_board_is_scaled_to_the_window():
    lines = terminal.as_text(trace_of(soup(700, 3000), 1), 100, colour=False).splitlines()
    assert max(map(len, lines)) <= 100
    assert len(lines) < 60


def test_thread_names():
    assert [thread_name(number) for number in (0, 25, 26, 27, 702)] == ["A", "Z", "AA", "AB", "AAA"]


def test_the_json_has_an_event_for_each_stripe(tmp_path):
    assert call("trace", 2, GLIDER, "-w", 8, "-o", tmp_path / "run.json").stderr == ""
    events = json.loads((tmp_path / "run.json").read_text())["traceEvents"]
    stripes = [
        (e["ph"], e["tid"], e["args"]["generation"], e["name"]) for e in events if e.get("cat") == "stripe"
    ]
    assert stripes == [("X", *e) for g in (1, 2) for e in ((1, g, "columns 0-7"), (2, g, "columns 8-15"))]


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        ([10**6], "fewer generations"),
        ([501, "-o", "a.html"], ".json"),
        ([1, "-o", "a.txt"], ".html"),
        ([0], "1 up"),
    ],
)
def test_a_trace_that_cannot_be_made_is_refused_with_advice(args, advice, tmp_path):
    assert advice in refusal(call("trace", *args, GLIDER, cwd=tmp_path), 2)


def test_the_page_in_a_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs chromium on PATH, or named by $CHROMIUM")
    board = tmp_path / "<" / "script><img src=x>&amp;.txt"
    board.parent.mkdir()
    shutil.copy(BOARDS / "blinker.txt", board)
    assert call("trace", 3, board, "-w", 2, "-j", 2, "-o", tmp_path / "run.html").returncode == 0
    alive = "[...board.getContext('2d').getImageData(0, 0, 5, 5).data].flatMap((v, i) => v ? [i >> 2] : [])"
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with playwright.sync_playwright() as tools:
        page, seen = tools.chromium.launch(executable_path=chromium, args=quiet).new_page(), []
        page.on("pageerror", lambda error: seen.append(error))
        page.on("request", lambda request: seen.append(request.url))
        page.goto((tmp_path / "run.html").as_uri())
        assert page.inner_text("h1") == f"glife trace: {board}"
        counts = [
            page.locator(f"#timeline .{kind}").count()
            for kind in ("lane", "stripe", "cpu", "wait", "barrier")
        ]
        assert counts == [2, 9, 9, 6, 3]
        assert page.evaluate(alive) == [11, 12, 13]
        page.click("#forward")
        assert (page.inner_text("#label"), page.evaluate(alive)) == ("Generation 2 of 3", [7, 12, 17])
        assert page.is_hidden("#highlight")
        page.locator(".stripe").nth(3).dispatch_event("pointerenter")
        assert "Thread B, generation 1, columns 2-3" in page.inner_text("#detail")
        frame, lit = (page.locator(name).bounding_box() for name in ("#frame", "#highlight"))
        assert (lit["x"] - frame["x"], lit["width"]) == pytest.approx([0.4 * frame["width"]] * 2, abs=1)
        assert seen == [page.url]
