import pytest
import regex

from glife.lab.demos import DEMOS

from support import call


@pytest.mark.parametrize("name", [name for name in DEMOS if name not in ("false-sharing", "imbalance")])
def test_the_mistake_goes_wrong_and_the_cure_goes_right_every_time(name):
    [text] = {"\n".join(DEMOS[name]()) for _ in range(25)}
    assert regex.findall(r"(?m)^ +(Wrong|Right)", text) == ["Wrong", "Right"]


def test_the_bar_is_wiped_out():
    assert "    .#.      ...      ...\n    .#.      ...      ###\n" in call("demo", "in-place").stdout


def test_the_deadlock_is_reported_and_the_demo_ends():
    done = call("demo", "deadlock")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Deadlock: 2 of 2 threads wait" in done.stdout


def test_with_no_name_they_are_listed():
    assert [line.split()[0] for line in call("demo").stdout.splitlines()] == list(DEMOS)
