"""Containers' quotas, and terminals."""

from types import SimpleNamespace

import pytest

from profdata._base.cores import usable_cores
from profdata._cli import console
from profdata._pipeline import cluster


@pytest.mark.parametrize(
    ("own", "files", "expected"),
    [
        ("0::/a/b\n", {"a/cpu.max": "250000 100000\n", "a/b/cpu.max": "max 100000\n"}, 3),
        ("1:cpu,cpuacct:/x\n", {"cpu/cpu.cfs_quota_us": "5", "cpu/cpu.cfs_period_us": "10"}, 1),
        ("1:cpu:/\n", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "10"}, 64),
    ],
)
def test_threads_respect_a_container_s_quota(own, files, expected, tmp_path, monkeypatch):
    for name, text in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr("profdata._base.cores._OWN_GROUPS", str(tmp_path / "own"))
    monkeypatch.setattr("profdata._base.cores._GROUPS_FOLDER", str(tmp_path))
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    assert usable_cores() == expected


def test_a_terminal_does_not_see_the_line_ends_of_csv(monkeypatch, capsysbinary):
    monkeypatch.setattr(console, "is_terminal", lambda _: True)
    console.write_report("-", b"a\rb,c\r\n")
    assert capsysbinary.readouterr().out == b"a\\x0db,c\n"


def test_a_missing_package_is_not_blamed_on_a_limit(merge, monkeypatch):
    def load(*_, **__):
        raise ModuleNotFoundError("No module named 'absent'")

    monkeypatch.setattr("profdata._cli.merge.find_inputs", load)
    assert "a package is missing: No module named 'absent'" in merge.error("a")


def test_work_is_divided_only_when_a_cluster_s_workers_have_come(monkeypatch):
    arrivals = iter([{}, {}, {"a": 1}, {"a": 1, "b": 2}, {"a": 1, "b": 2}])
    monkeypatch.setattr(cluster, "_POLL_SECONDS", 0)
    monkeypatch.setattr(cluster, "_check_patience", lambda started: None)
    assert cluster._wait_for_threads(SimpleNamespace(nthreads=arrivals.__next__)) == 3
