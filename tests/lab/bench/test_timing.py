import csv
import json
import shutil

import pytest

from glife.engine import Engine
from glife.lab.bench import report
from glife.lab.bench.plot import plot
from glife.lab.bench.results import findings
from glife.lab.bench.rounds import WrongBoard
from glife.lab.bench.timing import Bench

from lab.bench.made_up import bench_of
from support import BOARDS, ROOT, call, refusal

QUICK = ["--generations", 3, "--runs", 3, "--schedule", "static"]


@pytest.fixture
def order(monkeypatch):
    """The settings in the order of their runs, whose times are made up from the width."""
    order, really_run = [], Bench._run

    def made_up(self, setting, generations, reset=True):
        order.append(setting)
        seconds = generations * {1: 1.0, 4: 0.025, 8: 0.005, 16: 0.01}[setting.slice_width]
        return seconds, *really_run(self, setting, generations, reset)[1:]

    monkeypatch.setattr(Bench, "_run", made_up)
    return order


def test_generations_are_fitted_and_runs_interleaved(order):
    bench = bench_of([1, 8])
    bench.measure(runs=3)
    assert {t.setting.slice_width: t.generations for t in bench.timings()} == {1: 1, 8: 8, 16: 4}
    assert set(order[-3:]) == set(order[-6:-3]) == set(bench.settings)


@pytest.mark.usefixtures("order")
def test_every_setting_of_lazy_runs_the_same_generations_at_an_effective_rate():
    bench = bench_of([4, 8], kernels=["lazy", "numpy"])
    bench.board.cells[:] = 0
    bench.measure(runs=2)
    found = findings(bench)
    lazy, dense = found["results"][:3], found["results"][3:]
    assert {(result["generations"], result["computed"]) for result in lazy} == {(8, 2 / 8)}
    assert not any("computed" in result for result in dense)
    assert "effective rate" in report.as_text(found)


def test_out_of_time_it_stops_after_three_rounds():
    bench = bench_of([8])
    bench.measure(runs=7, generations=1, seconds=0)
    assert [len(timing.seconds) for timing in bench.timings()] == [3, 3]


def test_a_wrong_board_fails_the_comparison(tmp_path):
    (tmp_path / "k.py").write_text(
        (ROOT / "docs/lab/kernel.py").read_text().replace("max(col - 1, 0)", "max(col - 1, columns.start)")
    )
    with pytest.raises(WrongBoard, match=r"width 4.*generation 1 differs"):
        bench_of([4], kernels=[f"{tmp_path}/k.py:step"]).measure(1, 1)


def test_a_missed_stripe_does_not_find_an_earlier_answer(monkeypatch):
    compute = Engine.compute
    monkeypatch.setattr(Engine, "compute", lambda self, tile: tile.columns.start == 4 or compute(self, tile))
    bench = bench_of([4])
    bench.board.cells[:] = 0
    bench.board.cells[4:6, 5:7] = 1  # a block, so that both grids hold the right answer after a run
    with pytest.raises(WrongBoard, match="width 4"):
        bench.measure(1, 2)


def test_a_students_kernel_is_checked_against_the_given_rule():
    args = ["bench", BOARDS / "soup-32x48.txt", "--kernel", ROOT / "docs/lab/kernel.py:step", "-w", 24]
    assert "B2/S" in refusal(call(*args, *QUICK, "--rule", "seeds"), 1)


def test_every_partition_and_schedule_runs():
    flags = "--size 12x20 --partition columns,rows,tiles -w 5 --slice-height 4 -j 2 --schedule cyclic,dynamic"
    done = call("bench", *flags.split(), "--generations", 2, "--runs", 1, "--json", "-")
    results = json.loads(done.stdout)["results"]
    assert [(r["schedule"], r["partition"], r["slice_height"], r["slice_width"]) for r in results[1:]] == [
        (schedule, *cut)
        for schedule in ("cyclic", "dynamic")
        for cut in (("columns", 12, 5), ("rows", 4, 20), ("tiles", 4, 5))
    ]


def test_the_command_writes_every_form_and_text_stays_text(tmp_path):
    shutil.copy(ROOT / "docs/lab/kernel.py", tmp_path / "=$^$;.py")
    name = "=$^$;.py:step"
    files = ["--json", "r.json", "--csv", "r.csv", "--markdown", "r.md", "--plot", "r.svg"]
    sweep = ["--size", "12x20", "-w", "5,auto", "-j", 2, f"--kernel=simd,{name}"]
    done = call("bench", *sweep, *QUICK, *files, cwd=tmp_path, env={"BOARD_SLICE_WIDTH": "3"})
    assert (done.returncode, done.stderr) == (0, "")
    found = json.loads((tmp_path / "r.json").read_text())
    assert [(r["kernel"], r["slice_width"], r["workers"], r["auto"]) for r in found["results"]] == [
        (kernel, *rest)
        for kernel in ("simd", name)
        for rest in ((20, 1, False), (5, 2, False), (10, 2, True))
    ]
    assert all(len(r["seconds"]) == r["generations"] == 3 for r in found["results"])
    assert list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))[-1]["kernel"] == "'" + name
    assert r"| =\$^\$;.py:step | static | 10 |" in (tmp_path / "r.md").read_text()
    assert "Time against width" in (tmp_path / "r.svg").read_text()
    for result in found["results"][:3]:
        result["kernel"] = "a|<b>"
    assert r"| a\|\<b\> |" in report.as_markdown(found)


def test_an_interrupted_sweep_reports_what_it_has(monkeypatch):
    bench, time = bench_of([1, 4, 8]), Bench.time

    def interrupted(self, timing):
        if len(self.timings()) == 2:
            raise KeyboardInterrupt
        time(self, timing)

    monkeypatch.setattr(Bench, "time", interrupted)
    with pytest.raises(KeyboardInterrupt):
        bench.measure(generations=1)
    found = findings(bench, complete=False)
    assert [result["slice_width"] for result in found["results"]] == [16, 1]
    assert "interrupted" in report.as_text(found)
    assert plot(found).axes[0].has_data()
