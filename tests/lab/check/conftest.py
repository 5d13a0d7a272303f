import pytest

from glife.lab.check import boards, search, verdict


@pytest.fixture(autouse=True)
def short_check(request, monkeypatch):
    """Leave out what only takes time: most of the long run, and watching threads where no test looks."""
    for module in (boards, search):
        monkeypatch.setattr(module, "LONG_RUN", 120)
    if request.module.__name__.rpartition(".")[2] != "test_causes":
        monkeypatch.setattr(search, "TRY_UNTIL", -1)
        monkeypatch.setattr(verdict, "SHRINK_UNTIL", 0)
    if request.module.__name__.rpartition(".")[2] != "test_threads":
        monkeypatch.setattr(verdict, "examine_threads", lambda *_: (None, None))
