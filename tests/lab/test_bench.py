import csv
import json
import shutil

import pytest

from glife.formats import Board
from glife.lab.bench import report
from glife.lab.bench.plot import plot, serial_share, width_lines
from glife.lab.bench.results import findings
from glife.lab.bench.sweep import Contender, Sweep
from glife.lab.bench.timing import Bench, Timing, WrongBoard

from support import BOARDS, ROOT, call, refusal, soup

QUICK = ["--generations", 3, "--runs", 3, "--schedule", "static"]


def bench_of(widths, workers=(2,), schedules=("static",), kernels=("numpy",)):
    return Bench(Board(soup(16, 16), "B3/S23", "dead"), Sweep((16, 16), widths, workers, schedules, kernels))


def found_with(seconds):
    """Findings from made-up times, for the widths 1, 4, 8 and 16."""
    bench = bench_of([1, 4, 8])
    bench.timings = [Timing(s, 10, seconds[s.slice_width], [1.0] * 3) for s in bench.sweep.settings]
    return findings(bench)


def test_the_default_sweep_runs_from_width_1_to_the_whole_board_under_each_schedule():
    sweep = Sweep((4096, 4096))
    for schedule in ("static", "pool", "spawn"):
        assert {1, 64, 4096} <= {s.slice_width for s in sweep.settings if s.schedule == schedule}
    assert {*sweep.picks, Contender("simd", "static", 4096, 1)} <= set(sweep.settings)


def test_the_figures_follow_from_the_times():
    found = found_with({1: [8.0] * 3, 4: [0.4, 0.55, 0.7], 8: [0.49, 0.5, 0.51], 16: [1.0] * 3})
    results = {result["slice_width"]: result for result in found["results"]}
    assert [results[width]["rank"] for width in (1, 4, 8, 16)] == ["slower", "tie", "fastest", "slower"]
    figures = [results[8][name] for name in ("cells_per_second", "speedup", "efficiency", "cpu_over_wall")]
    assert figures == pytest.approx([5120, 2, 1, 2])
    assert report.conclusions(found)[-1] == (
        "Fastest was numpy, static, width 8, 2 workers, in a tie with 1 other: "
        "2.00 (+/- 0.04) times as fast as one worker on one stripe."
    )
    assert "more than the workers explain" not in report.as_text(found)


def test_a_speedup_beyond_the_workers_is_questioned():
    found = found_with({1: [8.0] * 3, 4: [0.5] * 3, 8: [0.3] * 3, 16: [1.0] * 3})
    assert "more than the workers explain" in report.as_text(found)


def test_no_winner_is_named_inside_the_noise_or_without_enough_runs():
    noisy = found_with({1: [2.0] * 3, 4: [2.0] * 3, 8: [0.7, 0.9, 1.2], 16: [0.8, 1.0, 1.3]})
    assert "nothing beat one worker" in report.conclusions(noisy)[-1]
    single = found_with({1: [4.0], 4: [3.0], 8: [1.0], 16: [2.0]})
    assert "3 runs or more" in report.as_text(single)
    assert {result["rank"] for result in single["results"]} == {"fastest", "unclear"}
    wild = found_with({1: [1.0, 3.0, 9.0], 4: [2.0] * 3, 8: [1.0] * 3, 16: [2.0] * 3})
    assert [result["rank"] for result in wild["results"]] == ["slower", "unclear", "slower", "fastest"]


def test_runs_too_short_to_time_are_pointed_out():
    assert "raise --generations" in report.as_text(found_with(dict.fromkeys((1, 4, 8, 16), [1e-4] * 3)))


def test_each_line_of_the_plot_is_named_for_the_workers_that_ran():
    bench = bench_of(["auto"], workers=[1, 2, 4])
    bench.measure(1, 1)
    lines = width_lines(findings(bench)["results"])
    assert {name: [result["workers"] for result in line] for name, line in lines.items()} == {
        "1 worker": [1],
        "2 workers": [2],
        "4 workers": [4],
    }


def test_amdahls_fit_finds_a_known_share():
    assert serial_share({n: 1 / (0.2 + 0.8 / n) for n in (1, 2, 4, 8)}) == pytest.approx(0.2)
    assert serial_share({1: 1.0}) is None


def test_generations_are_fitted_and_runs_interleaved(monkeypatch):
    bench, order, really_run = bench_of([1, 8]), [], Bench._run

    def made_up(self, setting, team, generations):
        really_run(self, setting, team, generations)
        order.append(setting)
        return generations * {1: 1.0, 8: 0.005, 16: 0.01}[setting.slice_width], 0.0

    monkeypatch.setattr(Bench, "_run", made_up)
    bench.measure(runs=3)
    assert {t.setting.slice_width: t.generations for t in bench.timings} == {1: 1, 8: 8, 16: 4}
    assert set(order[-3:]) == set(order[-6:-3]) == set(bench.sweep.settings)


def test_a_wrong_board_fails_the_comparison(tmp_path):
    (tmp_path / "k.py").write_text(
        (ROOT / "docs/lab/kernel.py").read_text().replace("max(col - 1, 0)", "max(col - 1, columns.start)")
    )
    with pytest.raises(WrongBoard, match=r"width 4.*generation 1 differs"):
        bench_of([4], kernels=[f"{tmp_path}/k.py:step"]).measure(1, 1)


def test_a_students_kernel_is_checked_against_the_given_rule():
    args = [
        "bench",
        BOARDS / "soup-32x48.txt",
        "--kernel",
        ROOT / "docs/lab/kernel.py:step",
        "-w",
        24,
        *QUICK,
    ]
    assert "B2/S" in refusal(call(*args, "--rule", "seeds"), 1)


def test_the_command_writes_every_form_and_text_stays_text(tmp_path):
    shutil.copy(ROOT / "docs/lab/kernel.py", tmp_path / "=$^$|<b>.py")
    name = "=$^$|<b>.py:step"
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
    assert r"| =\$^\$\|\<b\>.py:step | static | 10 |" in (tmp_path / "r.md").read_text()
    assert "Time against width" in (tmp_path / "r.svg").read_text()


def test_an_interrupted_sweep_reports_what_it_has(monkeypatch):
    bench, time = bench_of([1, 4, 8]), Bench._time

    def interrupted(self, timing, team):
        if len(self.timings) == 2:
            raise KeyboardInterrupt
        time(self, timing, team)

    monkeypatch.setattr(Bench, "_time", interrupted)
    with pytest.raises(KeyboardInterrupt):
        bench.measure(generations=1)
    found = findings(bench, complete=False)
    assert [result["slice_width"] for result in found["results"]] == [16, 1]
    assert "interrupted" in report.as_text(found)
    assert len(plot(found).axes) == 2


@pytest.mark.parametrize(
    ("flags", "status"), [("--plot r.bmp", 2), ("--json no/r.json", 1), ("-w 1,,2", 2), ("--schedule x", 2)]
)
def test_mistakes_are_refused_before_the_run(flags, status, tmp_path):
    refusal(call("bench", "--runs", 10**9, *flags.split(), cwd=tmp_path), status)
