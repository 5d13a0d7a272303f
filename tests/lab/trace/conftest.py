import pytest

from glife.lab.trace.record import Span, Trace, Wait
from glife.stripes import partition
from glife.tuning import Settings

from support import soup


@pytest.fixture
def made_up():
    """A trace of one generation, in which A computes for the whole time and B for half of it."""

    def make(seconds=4.0, **settings):
        plan = Settings(**{"slice_width": 4, "workers": 2} | settings).plan((4, 8), 1)
        first, second = partition(4, 8, plan.slice_height, plan.slice_width)
        spans = [Span(1, first, 0, 0, seconds, seconds), Span(1, second, 1, 0, seconds / 2, seconds / 8)]
        waits = [Wait(1, 0, seconds, seconds), Wait(1, 1, seconds / 2, seconds)]
        return Trace(plan, soup(4, 8), spans, waits, [seconds], knows_cpu=True)

    return make
