import codecs
import sys

import pytest

from support import posix_only, profdata
from support.instr import counters_of, parse, record


@pytest.fixture
def source(merge):
    return merge.file("in put", record("ran", 1, [2]), record("idle", 1, [0]))


@pytest.mark.parametrize(
    ("words", "sparse"),
    [
        (["-sparse"], True),
        (["--sparse=TRUE"], True),
        (["-sparse=0"], False),
        (["-sparse", "--sparse=false"], False),
        (["-j", "0x2", "-num-threads=010", "-failure-mode", "all"], False),
    ],
)
def test_spellings(words, sparse, source, merge):
    assert ("idle" not in counters_of(merge.records(source, *words))) == sparse


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-j2"], "Unknown command line argument '-j2'"),
        (["--out=x"], "Did you mean '--output'?"),
        (["-counts"], "Unknown command line argument"),
        (["-sparse=yes"], "invalid value for boolean"),
        (["-sparse", "true"], "error: true: No such file or directory"),
        (["-text=true"], "does not allow a value"),
        (["-j=-1"], "invalid for uint"),
        (["-j"], "requires a value"),
        (["-failure-mode=some"], "Cannot find option named 'some'"),
        (["--llvm=24"], "not an LLVM release"),
        (["-gcc"], "unknown format is specified"),
        (["-weighted-input=0,x"], "error: input weight must be a positive integer"),
        ([f"-weighted-input={'0' * 20}1{'0' * 20},x"], "input weight must be a positive integer"),
        (["--", "-text"], "error: -text: No such file"),
        (["@missing"], "error: @missing: No such file"),
        (["-failure-mode=warn", "missing"], "error: missing: No such file"),
        (["-sample"], "Unrecognized sample profile encoding format"),
    ],
)
def test_mistakes(words, message, source, merge):
    assert message in merge.error(source, *words)


@pytest.mark.parametrize(
    ("words", "idle", "why"),
    [
        (["-text"], "--indexed-version=7", "with --text"),
        (["-text"], "--write-prev-version", "with --text"),
        (["--indexed-version=7"], "--write-prev-version", "with --indexed-version"),
        ([], "--zero-counter-threshold=0.1", "without --supplement-instr-with-sample"),
        ([], "--max-debug-info-correlation-warnings=1", "without --debug-info or"),
    ],
)
def test_an_option_that_the_others_leave_idle(words, idle, why, source, merge):
    plain = merge(source, *words)
    assert not merge.messages
    assert merge(source, *words, idle) == plain
    assert f"warning: {idle.partition('=')[0]} has no effect {why}" in merge.messages


def test_an_empty_name_for_the_list_is_no_list(source, merge):
    assert merge(source, "-f", "") == merge(source)


def test_no_inputs(merge):
    assert "error: no input files specified" in merge.error(merge.folder)


def test_response_files_nest_and_may_hold_the_command(source, merge):
    escaped = str(source).replace(" ", '" "' if sys.platform == "win32" else "\\ ")
    inner = merge.file("inner", f'"{source}"\r\n', escaped)
    outer = merge.file("outer", f"merge -text @{inner}")
    assert counters_of(parse(profdata(f"@{outer}").stdout.decode()))["ran"] == [4]
    assert "recursive" in merge.error("@" + str(merge.file("loop", f"@{merge.folder}/loop")))


def test_a_list_as_people_save_it(source, merge):
    foreign = merge.file("größe", source.read_text())
    listed = merge.file(
        "list", codecs.BOM_UTF8.decode(), f"{foreign} \r\n\r\n # note\r\n3, {source}"
    )
    assert counters_of(merge.records("-f", listed))["ran"] == [8]
    old_mac = merge.file("cr", f"# note\r{source}\r2,{source}\r")
    assert counters_of(merge.records("-f", old_mac))["ran"] == [6]
    assert "line 2" in merge.error("-f", merge.file("bad", f"{source}\nx,{source}\n"))


def test_dump_input_file_list(source):
    done = profdata("merge", "-dump-input-file-list", source, f"-weighted-input=3,{source}")
    assert done.stdout.decode() == f"1,{source}\n3,{source}\n"


def test_standard_input_to_standard_output(source):
    indexed = profdata("merge", "-", stdin=source.read_bytes()).stdout
    text = profdata(
        "merge", "-text", "-" if sys.platform == "win32" else "/dev/stdin", stdin=indexed
    ).stdout
    assert counters_of(parse(text.decode())) == {"idle": [0], "ran": [2]}


def test_help_and_version():
    assert b"--failure-mode=any|all|warn" in profdata("merge", "--help").stdout
    assert b"merge" in profdata("-help").stdout
    assert profdata("--version").stdout == profdata("merge", "-version").stdout != b""
    assert b"Did you mean 'merge'?" in profdata("marge", status=1).stderr


def test_control_characters_in_messages_are_escaped(merge):
    source = merge.file("a", record("\x1b[2J", 1, [2**63]))
    merge(merge.file("first", ":ir\n", source.read_text()), merge.folder / "first")
    assert "\\x1b[2J: counter overflow" in merge.messages
    assert "\x1b" not in merge.messages


@posix_only("symbolic links")
def test_links_that_lead_nowhere_are_no_inputs(merge):
    source = merge.file("runs/a", record("f", 1, [2]))
    for name, target in {"dangling": "absent", "loop": "loop", "up": "."}.items():
        source.with_name(name).symlink_to(target)
    assert counters_of(merge.records(source.parent)) == {"f": [2]}
    assert merge.messages.count("left out: the link leads nowhere") == 2
