import pytest

from glife.system import cpus


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "200000 100000\n"}, (2,)),
        ("0::/", {"cpu.max": "max 100000\n"}, ()),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "10000 100000"}, (1,)),
        (
            "3:cpu,cpuacct:/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "300", "cpu,cpuacct/cpu.cfs_period_us": "100"},
            (3,),
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, ()),
    ],
)
def test_a_containers_quota_is_found(tmp_path, membership, files, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": membership}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpus.quotas(tmp_path) == expected


def test_a_quota_limits_the_cpus(monkeypatch):
    monkeypatch.setattr(cpus, "quotas", lambda: (8, 1))
    assert cpus.usable_cpus() == 1


@pytest.mark.parametrize(
    ("loadavg", "idle"),
    [("0.20 0.18 0.12 1/80 11206\n", True), ("1.00 1.00 1.00 11/81 7\n", False), ("", False)],
)
def test_a_machine_is_idle_only_if_linux_says_so(monkeypatch, loadavg, idle):
    monkeypatch.setattr(cpus, "_read", lambda path: loadavg)
    assert cpus.machine_is_idle() == idle
