import gzip
import io
import pickle
import sys
import warnings
from importlib.util import find_spec

import pytest

import profdata
from profdata import InstrProfile, ProfileError, ProfileWarning, SampleProfile
from profdata._cli.main import main
from support import DATA, require, run, tool
from support.labels import INSTR, SAMPLE, content_of, ignore, written
from support.servers import LOOPBACK_ONLY, Cluster

KILLED = DATA / "situations" / "killed-test"
WHOLE, CUT = KILLED / "whole-1.profraw", KILLED / "cut-in-counters.profraw"


def code_of(call, *arguments, **options):
    with pytest.raises(ProfileError) as caught:
        call(*arguments, **options)
    return caught.value.diagnostic.code


def test_every_kind_of_source():
    content = WHOLE.read_bytes()
    expected = profdata.read(WHOLE)
    assert (expected.encoding, type(expected.version)) == ("raw", int)
    with WHOLE.open("rb") as file:
        sources = [str(WHOLE), content, bytearray(content), memoryview(content)]
        sources += [gzip.compress(content), io.BytesIO(content), file]
        assert all(profdata.read(source) == expected for source in sources)
    assert profdata.merge([*sources[:5], (expected, 3)]) == profdata.merge([(WHOLE, 8)])


def test_a_dash_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    profdata.write(profdata.read(INSTR), "-")
    assert profdata.read("-") == profdata.merge(["-"]) == profdata.read(tmp_path / "-")


@pytest.mark.parametrize(
    ("source", "words", "merging", "writing"),
    [
        (WHOLE, "", {}, {}),
        (INSTR, "--sparse --text", {"sparse": True}, {"encoding": "text"}),
        (INSTR, "--llvm=18.1.8 -j=2", {"threads": 2}, {"llvm": "18.1.8", "encoding": "indexed"}),
        (INSTR, "--indexed-version=9", {}, {"indexed_version": 9}),
        (
            DATA / "instr/text/temporal.proftext",
            "--temporal-profile-trace-reservoir-size=1 --temporal-profile-max-trace-length=2",
            {"max_traces": 1, "max_trace_length": 2},
            {},
        ),
        (
            DATA / "instr/text/mcdc.proftext",
            "--llvm=14 --allow-loss",
            {},
            {"llvm": 14, "allow_loss": True},
        ),
        (SAMPLE, "--use-md5 --compress-all-sections", {}, {"use_md5": True, "compress": True}),
        (SAMPLE, "--binary --llvm=3.8", {}, {"encoding": "binary", "llvm": "3.8"}),
    ],
)
def test_the_bytes_are_those_of_the_command(source, words, merging, writing, tmp_path):
    inputs = [str(source), f"--weighted-input=3,{source}", "--label=a=b"]
    assert main(["merge", *inputs, *words.split(), "-o", str(tmp_path / "cli")]) == 0
    merged = profdata.merge([source, (source, 3)], **merging).with_labels({"a": "b"})
    profdata.write(merged, tmp_path / "api", on_warning=ignore, **writing)
    assert (tmp_path / "api").read_bytes() == (tmp_path / "cli").read_bytes()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_bytes(b"old")
    profile = profdata.read(DATA / "instr/text/mcdc.proftext")
    assert code_of(profdata.write, profile, tmp_path / "out", llvm=14) == "would-lose-data"
    with warnings.catch_warnings(action="error"), pytest.raises(ProfileWarning):
        profdata.write(profile, tmp_path / "out", llvm=14, allow_loss=True)
    assert (tmp_path / "out").read_bytes() == b"old"


def test_errors_carry_their_place_and_pickle():
    with pytest.raises(ProfileError, match=r"cut-in-counters\.profraw") as caught:
        profdata.read(CUT)
    diagnostic = pickle.loads(pickle.dumps(caught.value)).diagnostic
    assert (diagnostic.code, diagnostic.file) == ("truncated", str(CUT))
    assert code_of(profdata.read, KILLED / "absent") == "io-error"


def test_warnings_go_to_the_callback_or_else_to_the_callers_line(capfd):
    received = []
    with warnings.catch_warnings(action="error"):
        merged = profdata.merge([WHOLE, CUT], failure_mode="all", on_warning=received.append)
    assert merged == profdata.read(WHOLE)
    assert [each.code for each in received] == ["truncated", "inputs-left-out"]
    with pytest.warns(ProfileWarning) as issued:
        profdata.merge([WHOLE, CUT], failure_mode="all")
    assert [each.message.diagnostic for each in issued] == received
    assert {each.filename for each in issued} == {__file__}
    assert capfd.readouterr() == ("", "")


def test_a_failed_merge_names_the_bad_input():
    with pytest.raises(ProfileError, match="1 of 2 inputs") as caught:
        profdata.merge([WHOLE, CUT.read_bytes()], on_warning=ignore)
    assert caught.value.__notes__[0].startswith("<input 1>: ")


def test_families_and_empty_files(tmp_path):
    sample = profdata.read(SAMPLE, family="sample")
    assert code_of(profdata.read, SAMPLE, family="instr") == "wrong-family"
    assert code_of(profdata.merge, [sample], family="instr") == "wrong-family"
    assert code_of(profdata.merge, [sample, INSTR]) == "mixed-families"
    assert code_of(profdata.read, b"") == "empty"
    assert code_of(profdata.merge, []) == code_of(profdata.merge, [tmp_path]) == "no-inputs"
    assert profdata.merge([b"", sample]) == sample
    assert profdata.merge([b""]) == InstrProfile() != SampleProfile()
    assert profdata.merge([b""], family="sample") == SampleProfile()
    for empty in (InstrProfile(labels={"a": "b"}), SampleProfile(labels={"a": "b"})):
        assert profdata.read(content_of(empty)) == empty


@pytest.mark.parametrize(
    ("mode", "option"), [("debug-info", "debug_info"), ("binary", "binary_files")]
)
def test_correlation(mode, option, tmp_path):
    (tmp_path / "a.c").write_text("int main(void) { return 0; }\n")
    flags = ["-g", "-fprofile-instr-generate", "-mllvm", f"-profile-correlate={mode}"]
    run(tool("clang", "22", "clang"), *flags, "a.c", "-o", "a", cwd=tmp_path)
    run(tmp_path / "a", env={"LLVM_PROFILE_FILE": tmp_path / "raw"})
    merged = profdata.merge([(tmp_path / "raw", 3)], **{option: [tmp_path / "a"]})
    assert [(f.name, list(f.counts)) for f in merged.functions] == [("main", [3])]


ON_A_CLUSTER = """
import sys, distributed, profdata
address, *files = sys.argv[1:]
with distributed.Client(address) as client, distributed.get_task_stream(client) as stream:
    inputs = [*files, (profdata.read(files[0]), 2)]
    options = {"select": {"job": "x"}, "require_same": ["job"]}
    profdata.write(profdata.merge(inputs, client=client, **options), "there")
assert stream.data
profdata.write(profdata.merge(inputs, **options), "here")
"""


def test_a_cluster_gives_the_same_counts_and_labels(tmp_path):
    require(find_spec("distributed"), "Dask")
    for name, job in zip("abc", "xxy", strict=True):
        (tmp_path / name).write_bytes(written("instr.profdata", {"job": job, "host": name}))
    with Cluster(tmp_path) as cluster:
        cluster.add_workers(1)
        script = [sys.executable, "-c", ON_A_CLUSTER, cluster.address, *"abc"]
        run(*script, cwd=tmp_path, env=LOOPBACK_ONLY)
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    assert profdata.read(tmp_path / "there").labels == {"host": ("a", "b"), "job": ("x",)}


def test_labels_choose_and_guard_inputs():
    one, two = (written("instr.profdata", {"commit": commit}) for commit in "12")
    inputs = [one, profdata.read(two), two]
    assert profdata.merge(inputs, select={"commit": "2"}) == profdata.merge([(two, 2)])
    assert code_of(profdata.merge, inputs, require_same=["commit"]) == "label-mismatch"


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"inputs": str(INSTR)}, TypeError),
        ({"inputs": INSTR}, TypeError),
        ({"inputs": {INSTR: 2}}, TypeError),
        ({"inputs": [0]}, TypeError),
        ({"inputs": [io.StringIO("f")]}, TypeError),
        ({"inputs": [(INSTR, 0)]}, ValueError),
        ({"inputs": [(INSTR, 2**64)]}, ValueError),
        ({"inputs": [(INSTR, "2")]}, TypeError),
        ({"inputs": [(INSTR, True)]}, TypeError),
        ({"inputs": [(2, INSTR)]}, TypeError),
        ({"sparse": "no"}, TypeError),
        ({"threads": -1}, ValueError),
        ({"client": "a scheduler's address"}, TypeError),
        ({"debug_info": "app"}, TypeError),
        ({"binary_files": [3]}, TypeError),
        ({"failure_mode": "some"}, ValueError),
        ({"family": "samples"}, ValueError),
        ({"select": {"a": []}}, ValueError),
        ({"require_same": "commit"}, TypeError),
        ({"on_warning": "ignore"}, TypeError),
    ],
)
def test_bad_arguments_of_merge(options, problem):
    with pytest.raises(problem):
        profdata.merge(**{"inputs": [INSTR], **options})


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"profile": "out.profdata"}, TypeError),
        ({"destination": 1}, TypeError),
        ({"destination": io.StringIO()}, TypeError),
        ({"llvm": 3.9}, TypeError),
        ({"llvm": "99"}, ValueError),
        ({"encoding": "gcc"}, ValueError),
        ({"use_md5": True}, ValueError),
        ({"indexed_version": 0}, ValueError),
        ({"indexed_version": 7, "encoding": "text"}, ValueError),
    ],
)
def test_bad_arguments_of_write(options, problem):
    with pytest.raises(problem):
        profdata.write(**{"profile": InstrProfile(), "destination": io.BytesIO(), **options})
