"""`profdata export`. The real pprof reads its format in tests/real."""

import gzip
import os
import subprocess
import sys

import pytest

import profdata as library
from support import DATA, PROFDATA, posix_only
from support.exports import Commands, stacks_in_text
from support.generated import context_samples, counted_functions, nested_samples
from support.instr import record

if sys.platform != "win32":
    import pty

NAMES = [f"f{number}" for number in range(40)]
SOURCES = sorted((DATA / "sample" / "sources").glob("*.proftext"))


@pytest.fixture
def do(tmp_path):
    return Commands(tmp_path)


def named(*names):
    return "".join(record(name, 1, [100 - at]) for at, name in enumerate(names))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_folded_has_each_body_line_once(do, source):
    text = do.merged(source, "--text").read_text()
    assert do.folded(source) == stacks_in_text(text.replace(";", ":"))


@pytest.mark.parametrize("make", [nested_samples, context_samples])
def test_folded_is_the_same_from_every_encoding(do, make):
    text = make(1, NAMES)
    assert do.folded(text) == stacks_in_text(text)
    lines = do.export("folded", text).read_bytes()
    assert len(lines.splitlines()) == len(stacks_in_text(text))
    assert do.export("folded", do.merged(text)).read_bytes() == lines
    hashed = do.merged(text, "--use-md5")
    assert do.folded(hashed) == stacks_in_text(do.merged(hashed, "--text").read_text())


def test_an_instrumented_function_is_one_frame(do, capsys):
    records = ("f", 1, [1, 2]), ("f", 2, [4]), ("f", 2**60, [8]), ("idle", 1, [0])
    records += ("marked", 1, [2**64 - 1, 0]), ("huge", 1, [2**63] * 5), ("f", 1, [16, 0])
    profile = ":csir\n" + "".join(record(*each) for each in records)
    assert do.folded(profile) == {("f",): 23, ("huge",): 5 * 2**63}
    assert "left out 1 function with a warm or hot mark" in capsys.readouterr().err
    assert do.folded(profile, "--cs") == {("f",): 8}
    assert [(row["function"], row["count"], row["mark"]) for row in do.rows(profile)] == [
        ("huge", str(2**64 - 1), ""),
        ("f", "19", ""),
        ("f", "4", ""),
        ("idle", "0", ""),
        ("marked", "0", "hot"),
    ]
    assert "[sum-overflow]" in capsys.readouterr().err


def with_names(do, *names):
    """Names that the text encoding cannot hold."""
    profile = library.InstrProfile(library.InstrFunction(name, 1, [1]) for name in names)
    library.write(profile, do.folder / "names.profdata")
    return do.folder / "names.profdata"


def test_no_name_splits_a_frame_or_a_line(do):
    profile = with_names(do, "a.c;f", "b\nc\r 5", "d\u2028e\x85", "#g", "h\udcff", "x.c;_Z1fi")
    frames = ["a.c:f", "b\\x0ac\\x0d\\x205", "d\\u2028e\\x85", "\\x23g", "h\\xff", "x.c:f(int)"]
    assert do.folded(profile, "--demangle") == {(frame,): 1 for frame in frames}


def test_csv_follows_rfc_4180(do):
    assert do.export("csv", named("_Z1fii", 'a"b'), "--demangle").read_bytes() == (
        b"function,count,share,max_count,hash,counters,mark\r\n"
        b'"f(int, int)",100,0.502512562814,100,0x0000000000000001,1,\r\n'
        b'"a""b",99,0.497487437186,99,0x0000000000000001,1,\r\n'
    )
    assert do.export("csv", "f:99:7\n 1: 5\n 2: g:6\n  1: 6\n").read_bytes() == (
        b"function,count,share,max_count,hash,total,head\r\nf,11,1.000000000000,6,,99,7\r\n"
    )


def test_a_name_stays_text_in_a_spreadsheet(do):
    guarded = ["=1+1", "+a", "-[View draw:]", "@b", "\t=c", "\r=d", " =e", "'f", "123456"]
    plain = ["7z.c;f", "a=b", "two\nlines", "é,"]
    cells = {row["function"] for row in do.rows(with_names(do, *guarded, *plain))}
    assert cells == {*plain, *(f"'{name}" for name in guarded)}


def test_csv_has_a_row_for_each_function(do):
    source = do.file(counted_functions(1, NAMES))
    counts = {row["function"]: int(row["count"]) for row in do.rows(source)}
    assert counts == {each.name: sum(each.counts) for each in library.read(source).functions}
    assert list(counts.values()) == sorted(counts.values(), reverse=True)


def test_pprof_is_the_same_bytes_from_every_encoding(do):
    text = nested_samples(1, NAMES)
    packed = do.export("pprof", text).read_bytes()
    assert packed == do.export("pprof", do.merged(text, "--binary")).read_bytes()
    assert packed[3:8] == bytes(5), "the header holds a name or a time"
    assert b"samples" in gzip.decompress(packed)


def test_pprof_refuses_a_sum_that_would_turn_negative(do, capsys):
    do.export("pprof", f"f:1:1\n 1: {2**62}\n 2: {2**62 - 1}\n")
    assert not do.export("pprof", f"f:1:1\n 1: {2**62}\n 2: {2**62}\n", status=1).exists()
    assert "--allow-loss divides them by 2" in capsys.readouterr().err


def test_an_empty_profile(do, capsys):
    assert (do.folded(":ir\n"), do.rows(":ir\n")) == ({}, [])
    assert "[no-counts]" in capsys.readouterr().err


def test_bad_command_lines(do, capsys):
    source = do.file(named("f"))
    do.run("export", source, status=1)
    do.run("export", "--format=csv", source, source, status=1)
    do.export("png", source, status=1)
    do.export("csv", source, "--sample", status=1)
    assert "export needs --format" in capsys.readouterr().err


@posix_only("pseudo-terminals")
def test_binary_output_is_refused_on_a_terminal(do):
    ours, theirs = pty.openpty()
    command = [PROFDATA, "export", "--format=pprof", do.file(named("f"))]
    done = subprocess.run(command, stdout=theirs, stderr=subprocess.PIPE)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 1
    assert b"not written to a terminal" in done.stderr


def test_csv_keeps_a_name_that_reads_as_a_number_or_date_as_text(do):
    profile = "".join(f"{name}\n1\n1\n5\n\n" for name in ("1e5", "1.10", "3/4", "2d.c:f"))
    assert {row["function"] for row in do.rows(profile)} == {"'1e5", "'1.10", "'3/4", "2d.c:f"}
