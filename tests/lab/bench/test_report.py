import pytest

from glife.lab.bench import report
from glife.lab.bench.amdahl import serial_share, time_share
from glife.lab.bench.lessons import conclusions
from glife.system.clocks import CpuClock

from lab.bench.made_up import bench_of, found_by, found_with

STEEP = {1: [8.0] * 3, 4: [0.4, 0.55, 0.7], 8: [0.49, 0.5, 0.51], 16: [1.0] * 3}
FLAT = {1: [0.6] * 3, 4: [0.5] * 3, 8: [0.5] * 3, 16: [1.0] * 3}


def test_the_figures_follow_from_the_times():
    found = found_with(STEEP)
    results = {result["slice_width"]: result for result in found["results"]}
    assert [results[width]["rank"] for width in (1, 4, 8, 16)] == ["slower", "tie", "fastest", "slower"]
    figures = [results[8][name] for name in ("cells_per_second", "speedup", "efficiency", "cpu_over_wall")]
    assert figures == pytest.approx([5120, 2, 1, 2])
    assert (
        "Fastest was numpy, static, width 8, 2 workers, in a tie with 1 other: "
        "2.00 (+/- 0.04) times as fast as one worker on one stripe."
    ) in conclusions(found)
    assert "more than the workers explain" not in report.as_text(found)


@pytest.mark.parametrize(
    ("kernel", "schedule", "seconds", "said", "unsaid"),
    [
        ("bytes", "static", STEEP, "cache line", "--kernel bytes"),
        ("bytes", "static", FLAT, "matters little", "packs"),
        ("simd", "static", FLAT, "packs its cells down the columns", "cache line"),
        ("simd", "static", STEEP, "--kernel bytes", "matters little"),
        ("simd", "spawn", STEEP, "each stripe and its thread", "packs"),
        ("numpy", "cyclic", STEEP, "from Python", "cache line"),
        ("numpy", "pool", STEEP, "each stripe and its task", "from Python"),
    ],
)
def test_the_lesson_is_that_of_the_kernel_and_the_figures(kernel, schedule, seconds, said, unsaid):
    text = report.as_text(found_with(seconds, kernels=[kernel], schedules=[schedule], workers=[]))
    assert said in text
    assert unsaid not in text


def test_partitions_are_compared_at_their_best():
    bench = bench_of([4], kernels=["bytes"], partitions=["columns", "rows"], heights=[4])
    found = found_by(lambda s: [1.0 if s.workers == 1 else 0.5 if s.partition == "rows" else 0.8] * 3, bench)
    assert "columns 1.25, rows 2.00. Rows win" in report.as_text(found)
    assert report.rows(found)[-1][:6] == ["bytes", "static", "rows", "4", "16", "2"]
    header, *_, last = report.as_csv(found).splitlines()
    assert header.endswith(",gil,glife,partition,slice_height")
    assert last.endswith(",rows,4")


def test_a_speedup_beyond_the_workers_is_questioned():
    assert "more than the workers explain" in report.as_text(found_with(STEEP | {8: [0.3] * 3}))


def test_no_winner_is_named_inside_the_noise_or_without_enough_runs():
    noisy = found_with({1: [2.0] * 3, 4: [2.0] * 3, 8: [0.7, 0.9, 1.2], 16: [0.8, 1.0, 1.3]})
    assert "nothing beat one worker" in report.as_text(noisy)
    single = found_with({1: [4.0], 4: [3.0], 8: [1.0], 16: [2.0]})
    assert "3 runs or more" in report.as_text(single)
    assert {result["rank"] for result in single["results"]} == {"fastest", "unclear"}
    wild = found_with({1: [1.0, 3.0, 9.0], 4: [2.0] * 3, 8: [1.0] * 3, 16: [2.0] * 3})
    assert [result["rank"] for result in wild["results"]] == ["slower", "unclear", "slower", "fastest"]


def test_a_busy_machine_gets_a_warning_and_no_conclusion():
    found = found_with(STEEP | {16: [0.1] * 3}, busy=True)
    for text in (report.as_text(found), report.as_markdown(found)):
        assert "The machine was busy, so these figures cannot be trusted" in text
        assert not any(claim in text for claim in ("nothing beat", "times as", "matters"))
    assert found["busy"] is True
    assert {result["rank"] for result in found["results"]} == {"fastest", "unclear"}
    assert "busy, so" not in report.as_text(found_with(STEEP))


@pytest.mark.parametrize(("others", "mentioned"), [(0.02, False), (0.15, True)])
def test_a_light_load_is_only_mentioned(others, mentioned):
    found = found_with(STEEP) | {"load": {"others": others, "waiting": 0}}
    found["machine"]["cpus"] = 2
    assert ("Other programs used" in report.as_text(found)) == mentioned
    assert "times as fast" in report.as_text(found)


def test_runs_too_short_to_time_are_pointed_out(monkeypatch):
    monkeypatch.setattr("glife.lab.bench.results.cpu_clock", lambda: CpuClock(float, float, 1 / 64))
    found = found_with(dict.fromkeys((1, 4, 8, 16), [1e-4] * 3))
    assert "raise --generations" in report.as_text(found)
    assert "too coarse" in report.as_text(found)
    assert {result["cpu_over_wall"] for result in found["results"]} == {None}


@pytest.mark.parametrize("counts", [(1, 2, 4, 8), (2, 3, 8)])
def test_amdahls_fit_finds_a_known_share_among_the_cores(counts):
    speedups = {n: time_share(0.2, counts[0]) / time_share(0.2, n) for n in counts}
    assert serial_share(speedups | {16: 0.1}, cpus=8) == pytest.approx(0.2)
    assert serial_share(speedups, cpus=counts[0]) is None
