import pytest

from glife.lab.check import boards, search, verdict


@pytest.fixture(autouse=True)
def short_check(monkeypatch):
    """Leave out what only takes time. The tests of the long run and of the threads put their part back."""
    for module in (boards, search):
        monkeypatch.setattr(module, "LONG_RUN", 120)
    monkeypatch.setattr(verdict, "examine_threads", lambda *_: (None, None))


@pytest.fixture
def one_lap(monkeypatch):
    """For real processes, whose checks would otherwise fill the time that is left."""
    monkeypatch.setattr(search, "TRY_UNTIL", -1)
    monkeypatch.setattr(verdict, "SHRINK_UNTIL", 0)
    monkeypatch.setattr(verdict, "SHRINK_AT_LEAST", 0.1)
