"""Which files a name stands for, by the rules of POSIX and of Windows."""

import errno
import os

import pytest

from profdata._io import names
from profdata._io.inputs import Input, expand, is_same_file
from profdata._io.random_access import open_random_access
from profdata._io.streams import first_bytes
from support.instr import counters_of, record


def count(value):
    return record("f", 1, [value])


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(names, "WINDOWS", True)


@pytest.fixture
def runs(tmp_path):
    folder = tmp_path / "my runs"
    for name, value in {"a": 1, "sub/b": 10, "sub/deep/c": 100}.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(count(value))
    return folder


def test_what_desktops_leave_in_a_folder_is_no_input(runs, merge):
    (runs / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    (runs / "sub/._b").write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X")
    (runs / "._7.proftext").write_text(count(1000))
    assert counters_of(merge.records(runs)) == {"f": [1111]}
    assert not merge.messages


def test_an_empty_folder_among_the_inputs_is_named(runs, merge, tmp_path):
    (tmp_path / "shard/logs").mkdir(parents=True)
    assert counters_of(merge.records(runs, tmp_path / "shard")) == {"f": [111]}
    assert "shard: left out: the folder holds no files" in merge.messages
    assert "left out" not in merge.error(tmp_path / "shard")


def test_a_subfolder_that_cannot_be_listed_is_a_bad_input(runs, merge, monkeypatch):
    def refuse_deep(path, listdir=os.listdir):
        if str(path).endswith("deep"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return listdir(path)

    monkeypatch.setattr(os, "listdir", refuse_deep)
    assert "deep: Permission denied" in merge.error(runs)
    assert counters_of(merge.records(runs, "--failure-mode=all")) == {"f": [11]}
    assert "deep: Permission denied" in merge.messages
    assert "error: " in merge.error(runs / "sub" / "deep", runs / "a", "--failure-mode=all")


def test_a_file_system_without_inode_numbers(runs, monkeypatch):
    def without_inode(path, stat=os.stat, **options):
        mode, _, *rest = stat(path, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(os, "stat", without_inode)
    found = expand([Input(str(runs))], lambda _: None, output=str(runs / "a"))
    assert [os.path.basename(each.name) for each in found] == ["b", "c"]


def test_a_file_url_has_escapes(runs, merge):
    url = runs.as_uri()
    assert "%20" in url
    assert merge(url) == merge(url.replace("file://", "file://localhost")) == merge(runs)
    assert is_same_file(f"{url}/sub/../a", str(runs / "a"))
    assert not is_same_file(f"{url}/sub/b", str(runs / "a"))


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("file:///C:/my%20runs/a", "C:/my runs/a"),
        ("file://C:/runs", "C:/runs"),
        ("file://localhost/C:/runs", "C:/runs"),
        ("file://server/share/a", "//server/share/a"),
        ("C://runs", "C://runs"),
    ],
)
def test_file_urls_on_windows(url, path, windows):
    assert names.without_file_scheme(url) == path
    assert not names.is_url(path)


def test_wildcards_are_expanded_on_windows_alone(runs, monkeypatch):
    (runs / "[x]1").touch()
    monkeypatch.setattr(names, "WINDOWS", False)
    assert names.with_wildcards_expanded(f"{runs}/?") == [f"{runs}/?"]
    monkeypatch.setattr(names, "WINDOWS", True)
    assert names.with_wildcards_expanded(str(runs / "*" / "?")) == [str(runs / "sub" / "b")]
    assert names.with_wildcards_expanded(str(runs / "[x]*")) == [str(runs / "[x]1")]
    assert names.with_wildcards_expanded(f"{runs}/*.none") == [f"{runs}/*.none"]


def test_every_command_s_operands_are_expanded_on_windows(parcels, monkeypatch):
    expected = parcels.json("builds")
    monkeypatch.setattr(names, "WINDOWS", True)
    assert parcels.json("builds/*") == expected
    assert "rates/price.h" not in parcels.files("builds/*", "--omit", "*.h")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("sftp://me:p@ss@host:22/a@b", "sftp://me:***@host:22/a@b"),
        ("ftp://me:p/ss@host/a", "ftp://***@host/a"),
        ("https://token@host/a?X-Amz-Signature=1", "https://***@host/a?***"),
        ("http://host:80/a@b", "http://host:80/a@b"),
        ("abfs://container@account/a?sig=1", "abfs://container@account/a?***"),
        ("s3://bucket/a::b?", "s3://bucket/a::b?"),
        ("zip://a::https://me:pass@host/b.zip", "zip://a::https://***@host/b.zip"),
    ],
)
def test_a_url_is_shown_without_its_secrets(url, shown):
    assert names.without_secrets(url) == shown
    assert names.without_secret_words(f"cannot read '{url}': no") == f"cannot read '{shown}': no"


def test_parts_of_a_file_are_read_without_loading_it(tmp_path):
    path = tmp_path / "binary"
    path.write_bytes(b"0123456789")
    assert first_bytes(str(path), 4) == b"0123"
    with open_random_access(str(path)) as file:
        assert (file.size, file.read(8, 2**62), file.read(1, 0)) == (10, b"89", b"")
        assert file.part(2, 3, "part").read(1, 5) == b"34"
