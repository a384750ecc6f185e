"""Labels on the command line: `merge`, `label` and `show`."""

import codecs
import gzip
import shutil
import sys
from pathlib import Path

import pytest

import profdata
from profdata._cli.main import main
from support import DATA, run
from support.labels import FIXTURE_LABELS, INSTR, LABELLED, PLACEMENTS, SAMPLE, block, written

RAW = DATA / "situations" / "killed-test" / "whole-1.profraw"


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def command(*words, status=0):
        found = main([str(word) for word in words])
        output = capfd.readouterr()
        assert found == status, output.err
        return output

    return command


@pytest.fixture
def merged(command):
    def merged(*words):
        command("merge", *words, "-o", "out")
        return profdata.read("out")

    return merged


def saved(name, **labels):
    Path(name).write_bytes(written("instr.profdata", labels))
    return name


def runs_in(profile):
    return profile.summary.total / profdata.read(INSTR).summary.total


def test_given_labels_replace_those_of_the_inputs(merged):
    inputs = saved("a", commit="1", host="x"), saved("b", commit="2", host="y")
    assert merged(*inputs).labels == {"commit": ("1", "2"), "host": ("x", "y")}
    given = ["--label", "commit=b=c", "-label=commit=", "--embed_label", "two\nlines"]
    expected = {"commit": ("", "b=c"), "label": ("two\nlines",)}
    assert merged(*inputs, *given).labels == {**expected, "host": ("x", "y")}
    assert merged(*inputs, *given, "--drop-labels").labels == expected


def test_dropping_labels_gives_the_unlabelled_bytes(merged):
    merged(saved("a", commit="1"), "--drop-labels", "--llvm=14")
    assert Path("out").read_bytes() == written("instr.profdata")


@pytest.mark.parametrize(
    "options",
    ["--text", "--binary", "--gcc", "--use-md5 --compress-all-sections", "--llvm=3.8", "--llvm=9"],
)
def test_labels_survive_conversion(options, merged):
    assert merged(LABELLED / "v1-sample.extbinary", *options.split()).labels == FIXTURE_LABELS


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("instr/text/ir.proftext", "--sparse --no-function=main --remapping-file=names"),
        ("instr/text/ir.proftext", f"--supplement-instr-with-sample={SAMPLE}"),
        ("sample/sources/cs.proftext", "--convert-sample-profile-layout=nest"),
        ("sample/sources/cs.proftext", "--sample-merge-cold-context --sample-trim-cold-context"),
        ("sample/sources/nested.proftext", "--convert-sample-profile-layout=flat --function=a"),
        ("sample/sources/nested.proftext", "--remapping-file=names --output-size-limit=700"),
    ],
)
def test_labels_survive_transforms(source, options, merged):
    Path("names").write_text("main start\n")
    assert merged(DATA / source, "--label=a=b", *options.split()).labels == {"a": ("b",)}


@pytest.mark.parametrize("word", ["--label=a", "--label==b", "--select=a", "--label=a=\udcff"])
def test_bad_labels_are_usage_errors(word):
    done = run(sys.executable, "-m", "profdata", "merge", word, INSTR, status=1)
    assert b"option: " in done.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: 1.10\nb: no\nc: 010\nd: ~\ne:\n1: 2024-01-02", ["1.10", "no", "010", "~", ""]),
        (
            '{\n\t"a": 1.10, "b": true, "c": 1E3, "d": null, "e": "\\ud83d\\ude80",'
            '"1": "2024-01-02"}',
            ["1.10", "true", "1E3", "null", "🚀"],
        ),
    ],
)
def test_a_file_of_labels_keeps_what_was_typed(text, expected, merged):
    labels = {key: (value,) for key, value in zip("abcde", expected, strict=True)}
    for content in (text.encode(), codecs.BOM_UTF8 + text.replace("\n", " \r\n\r\n").encode()):
        Path("labels").write_bytes(content)
        assert merged(INSTR, "--labels-from=labels").labels == {**labels, "1": ("2024-01-02",)}
    assert merged(INSTR, "--label=a=2", "--labels-from=labels").labels["a"] == ("2",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a: 1\nb:\n  c: d\n", "'b' holds a list or a mapping (line 2)"),
        (b'{"a": [1]}', "'a' holds a list or a mapping"),
        (b"a: 1\na: 2\n", "'a' is given twice (line 2)"),
        (b'{"a": 1, "a": 2}', "'a' is given twice"),
        (b"a=1\nb=2\n", "must be a mapping"),
        (b"a: 1\nb: c: d\n", "neither JSON nor YAML"),
        (b'a: "\\UFFFFFFFF"', "an escape is no character"),
        (b'a: "\\U00110000"', "an escape is no character"),
        (b"a: 1\n---\nb: 2\n", "single document"),
        (b"a: 1\nb: caf\xe9\n", "not UTF-8 text, or holds a control character (line 2)"),
        ("a: 1".encode("utf-16-le"), "not UTF-8"),
        (b"\n", "holds no labels"),
        (b'"": 1', "cannot be empty"),
        pytest.param(b"[" * 100_000, "flat mapping", id="deep"),
    ],
)
def test_a_bad_file_of_labels_is_named_with_its_fault(content, message, command):
    Path("labels").write_bytes(content)
    errors = command("merge", INSTR, "--labels-from=labels", "-o", "out", status=1).err
    assert errors.startswith("error: labels: ")
    assert message in errors
    assert not Path("out").exists()


def test_select_takes_any_value_of_a_key_and_every_key(merged, command):
    inputs = [saved("a", os="mac", job="x"), saved("b", os="bsd", job=["x", "y"]), saved("c"), RAW]
    mac = merged(*inputs, "--select=os=mac")
    assert (runs_in(mac), mac.labels) == (1, {"job": ("x",), "os": ("mac",)})
    assert runs_in(merged(*inputs, "--select=job=x", "-j=3")) == 2
    assert runs_in(merged(*inputs, "--select=os=mac", "--select=os=bsd")) == 2
    assert runs_in(merged(*inputs, "--select=job=x", "--select=os=bsd")) == 1
    errors = command("merge", *inputs, "--select=os=dos", "-o", "none", status=1).err
    assert "of 4 inputs, none carries os=dos" in errors


@pytest.mark.parametrize("threads", ["-j=1", "-j=3"])
def test_require_same_names_the_files(threads, merged, command):
    inputs = [saved(name, commit="1", job=name) for name in "ab"]
    assert runs_in(merged(*inputs, "--require-same=commit", threads)) == 2
    inputs += [saved("c", commit="2"), saved("d"), "--require-same=commit", threads]
    errors = command("merge", *inputs, "--failure-mode=warn", "-o", "none", status=1).err
    assert "disagree on the label 'commit': missing in d; '2' in c; '1' in a, b" in errors
    assert not Path("none").exists()
    assert runs_in(merged(*inputs, "--select=commit=1")) == 2
    errors = command("merge", "d", "--require-same=commit", "--label=commit=1", status=1).err
    assert "lack the label 'commit': missing in d" in errors


def test_require_same_warns_of_inputs_that_are_already_mixed(command):
    mixed = saved("a", commit=["1", "2"])
    assert "already mixes" in command("merge", mixed, "--require-same=commit", "-o", "out").err


@pytest.mark.parametrize("tail", [b"<profdata-labels>{", block(b'{"version":2}')])
def test_unreadable_labels_never_pass_a_check(tail, merged, command):
    inputs = saved("a", commit="1"), "b"
    Path("b").write_bytes(written("instr.profdata") + tail)
    assert "warning: b: the label block" in command("merge", *inputs, "-o", "out").err
    assert runs_in(profdata.read("out")) == 2
    for check in ("--select=commit=1", "--require-same=commit"):
        assert "b: the label block" in command("merge", *inputs, check, "-o", "out", status=1).err
    assert runs_in(merged(*inputs, "--select=commit=1", "--failure-mode=all")) == 1


@pytest.mark.parametrize(
    "name",
    [
        "instr/indexed/v03-llvm3.8-calls.profdata",
        "instr/indexed/v13-llvm22-temporal.profdata",
        "instr/indexed/v13-llvm22-vtable.profdata",
        "instr/text/crlf.proftext",
        "sample/llvm-3.8/nested.binary",
        "sample/llvm-8/nested.compbinary",
        "sample/llvm-22/nested.md5.zlib.symbols.partial.extbinary",
        "sample/synthesized/nested.v407.gcov",
        "sample/synthesized/pipeline.trailer.extbinary",
        "sample/synthesized/pipeline.unused-name.binary",
    ],
)
def test_label_edits_only_the_labels(name, command):
    shutil.copyfile(DATA / name, "file")
    assert command("label", "file") == ("", "")
    assert command("label", "file", "a=1", "b=two\nlines", "c=3") == ("", "")
    command("label", "file", "a=y", "a=x", "--remove", "c")
    assert command("label", "file").out == "a=x\na=y\nb=two\n  lines\n"
    assert "no label 'c'" in command("label", "file", "--remove=a", "--remove=b", "--remove=c").err
    assert Path("file").read_bytes() == (DATA / name).read_bytes()


def test_label_keeps_a_byte_order_mark_first(command):
    Path("file").write_bytes(codecs.BOM_UTF8 + written("instr.proftext"))
    command("label", "file", "a=b")
    assert Path("file").read_bytes() == codecs.BOM_UTF8 + written("instr.proftext", {"a": "b"})


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_label_replaces_a_damaged_block(placement, command):
    Path("file").write_bytes(written(placement, {"a": "b"}).replace(b'["b"]', b'["b"}'))
    assert "[damaged-labels]" in command("label", "file", "c=d").err
    assert Path("file").read_bytes() == written(placement, {"c": "d"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RAW.read_bytes(), "a raw profile cannot hold labels"),
        ((DATA / "sample/llvm-7/nested.compbinary").read_bytes(), "cannot hold labels"),
        (gzip.compress(INSTR.read_bytes()), "inside a gzip file"),
        (b"Dear reader,\nthis is no profile.\n", "unrecognized"),
        (b"", "empty"),
        ((LABELLED / "v1-instr.profdata").read_bytes()[:200], "truncated"),
    ],
    ids=["raw", "compact-7", "gzip", "prose", "empty", "cut"],
)
def test_label_refuses_and_leaves_the_file(content, message, command):
    Path("file").write_bytes(content)
    assert message in command("label", "file", "a=b", status=1).err
    assert Path("file").read_bytes() == content


def test_label_destroys_a_later_block_only_when_asked(command):
    content = written("instr.profdata") + block(b'{"version":2,"labels":{"a":["b"]},"more":1}')
    Path("file").write_bytes(content)
    assert command("label", "file").out == "a=b\n"
    assert "later version" in command("label", "file", "c=d", status=1).err
    assert Path("file").read_bytes() == content
    command("label", "file", "c=d", "--drop-labels")
    assert Path("file").read_bytes() == written("instr.profdata", {"c": "d"})


@pytest.mark.parametrize("words", [[], ["a", "b"], ["a", "k=v", "--remove=k"]])
def test_label_rejects_a_wrong_command_line(words, command):
    saved("a")
    assert command("label", *words, status=1).err.startswith("profdata: ")


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_show_prints_labels_only_when_asked_and_first(placement, command):
    Path("file").write_bytes(written(placement))
    plain = command("show", "file").out
    assert command("show", "--labels", "file").out == "Labels: none\n" + plain
    Path("file").write_bytes(written(placement, {"a": "é"}))
    assert command("show", "file").out == plain
    assert command("show", "--labels", "file").out == "Labels:\n  a=é\n" + plain
