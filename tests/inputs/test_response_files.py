"""Response files as each system's shells and build tools write them."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profdata._cli.response_files import split_words
from profdata._io import names
from support.instr import counters_of, record


def windows_words(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(names, "WINDOWS", True)
        return split_words(text, "words")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C:\\runs\\a.profraw\r\n\\\\host\\it's\\", ["C:\\runs\\a.profraw", "\\\\host\\it's\\"]),
        (r'-o "C:\my runs\\" a\"b ""', ["-o", "C:\\my runs\\", 'a"b', ""]),
        ('"say ""yes"" now"', ['say "yes" now']),
    ],
)
def test_windows_keeps_its_backslashes(text, words):
    assert windows_words(text) == words


@given(st.lists(st.text("a \t\\\"'", max_size=6), max_size=4))
def test_windows_quoting_is_undone(words):
    assert windows_words(subprocess.list2cmdline(words)) == words


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_powershell_s_lists_and_response_files_are_read(encoding, merge, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "größe").write_text(record("f", 1, [4]))
    (tmp_path / "list").write_bytes("\ufeffgröße\r\n".encode(encoding))
    assert counters_of(merge.records("@list", "-f", "list")) == {"f": [8]}


def test_response_files_nest_only_so_deep(merge, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(102):
        (tmp_path / str(number)).write_text(f"@{number + 1}")
    assert "nested more than 100 deep" in merge.error("@0")
