import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from glife.system import clocks


def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def test_another_threads_work_counts_for_the_process_and_not_for_this_thread():
    clock = clocks.cpu_clock()
    thread, process = clock.thread(), clock.process()
    with ThreadPoolExecutor() as executor:
        executor.submit(burn, 0.1).result()
    assert clock.thread() - thread < 0.05 < clock.process() - process


def test_a_coarse_clock_is_found_out():
    readings = iter([0, 0, 1 / 64, 1 / 64, 3 / 64, 3 / 64, 4 / 64])
    clock = clocks.CpuClock(None, None, clocks.tick_of(lambda: next(readings)))
    assert (clock.fine, clock.can_time(0.1), clock.can_time(0.2)) == (False, False, True)
    assert clock.caveat == "this system's CPU clock ticks only every 15.6 ms"


def test_cycles_become_seconds_though_the_thread_is_interrupted(monkeypatch):
    wall = cpu = 0.0

    def perf_counter():
        nonlocal wall, cpu
        cpu += 1e-6
        wall += 1e-6 + 0.01 * (round(cpu * 1e6) % 5000 == 0)
        return wall

    def cycles():
        perf_counter()
        return round(3e9 * cpu)

    monkeypatch.setattr(time, "perf_counter", perf_counter)
    clock = clocks.from_cycles(cycles, lambda: 2 * cycles())
    assert (clock.thread(), clock.process()) == pytest.approx((cpu, 2 * cpu), rel=0.01)
    assert clock.can_time(1e-5)
