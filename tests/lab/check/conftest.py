from functools import lru_cache

import numpy as np
import pytest

from glife.lab.check import boards, run_causes, search, trial, verdict

ADVANCE = trial.advance


@lru_cache(4096)
def next_board(cells, shape, rule, wrap):
    """Most tests meet the same soups."""
    return ADVANCE(np.frombuffer(cells, np.uint8).reshape(shape), rule, wrap)


@pytest.fixture(autouse=True)
def short_check(monkeypatch):
    """Leave out what only takes time. The tests of the long run and of the threads put their part back."""
    for module in (boards, search):
        monkeypatch.setattr(module, "LONG_RUN", 120)
    monkeypatch.setattr(
        trial, "advance", lambda cells, *game: next_board(cells.tobytes(), cells.shape, *game)
    )
    monkeypatch.setattr(verdict, "examine_threads", lambda *_: (None, None))


@pytest.fixture
def one_lap(monkeypatch):
    """For real processes, whose checks would otherwise fill the time that is left."""
    monkeypatch.setattr(search, "TRY_UNTIL", -1)
    monkeypatch.setattr(run_causes, "REPEATS", 4)
    monkeypatch.setattr(verdict, "SHRINK_UNTIL", 0)
    monkeypatch.setattr(verdict, "SHRINK_AT_LEAST", 0.1)
