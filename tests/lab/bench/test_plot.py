import pytest

from glife.lab.bench.lines import lines_of
from glife.lab.bench.plot import plot

from lab.bench.made_up import bench_of, found_by, found_with


def steady(setting):
    return [1000 / setting.slice_width**2 / setting.workers] * 3


def test_each_line_is_named_for_the_workers_that_ran():
    lines = lines_of(found_by(steady, bench_of(["auto"], workers=[1, 2, 4])))
    assert {line.workers: [result["workers"] for result in line.results] for line in lines} == {
        "1 worker": [1],
        "2 workers": [2],
        "4 workers": [4],
    }


def test_lines_look_different_and_a_gain_of_two_is_seen():
    schedules = ["static", "cyclic", "dynamic", "pool"]
    bench = bench_of([1, 4], [1, 2, 3], schedules, partitions=["columns", "rows"], heights=[1, 4])
    times, speedups, _ = plot(found_by(steady, bench)).axes
    lines = [line for line in times.lines if line.get_label().startswith("numpy")]
    assert len({(line.get_color(), line.get_marker()) for line in lines}) == len(lines) == 24
    assert (times.get_yscale(), speedups.get_yscale(), speedups.get_ylim()[0]) == ("log", "linear", 0)


def test_widths_and_heights_make_a_heat_map():
    bench = bench_of([2, 4, 8], heights=[1, 2])
    found = found_by(lambda s: [256 / s.slice_width / s.slice_height] * 3, bench)
    axes = plot(found).axes[0]
    assert axes.images[0].get_array().tolist() == [[2 / 256, 4 / 256, 8 / 256], [4 / 256, 8 / 256, 16 / 256]]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["2", "4", "8"]


@pytest.mark.parametrize("busy", [False, True])
def test_a_busy_machine_is_on_the_plot_and_gets_no_fit(busy, monkeypatch):
    monkeypatch.setattr("glife.lab.bench.results.usable_cpus", lambda: 2)
    figure = plot(found_with({1: [8.0] * 3, 4: [0.6] * 3, 8: [0.6] * 3, 16: [1.0] * 3}, busy))
    assert ("cannot be trusted" in figure.get_supxlabel()) == busy
    assert any("20% serial" in text.get_text() for text in figure.axes[-1].get_legend().get_texts()) != busy
