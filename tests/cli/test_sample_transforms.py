"""The transforms of sample profiles, against llvm-profdata."""

import re

import pytest

from profdata._sample import writing
from support import llvm_profdata
from support.generated import context_samples, nested_samples
from support.sample import SAMPLES, read, text, trees

NAMES = [f"fn{number}" for number in range(12)]
NEST = "-convert-sample-profile-layout=nest"
FLAT = "-convert-sample-profile-layout=flat"
MERGE_COLD = "-sample-merge-cold-context"
TRIM_COLD = "-sample-trim-cold-context"
NESTED = [
    "sources/nested.proftext",
    "sources/promoted.proftext",
    "sources/probe-nested.proftext",
    "sources/vtables.proftext",
    "llvm-22/nested.md5.extbinary",
    *range(4),
]
CONTEXTS = [
    "sources/cs.proftext",
    "sources/cs-probe.proftext",
    "llvm-22/cs.md5.extbinary",
    *range(4),
]


def profile_for(source, generate, merge):
    """A fixture, or a generated profile if `source` is a seed."""
    if isinstance(source, str):
        return SAMPLES / source
    return merge.file("generated", generate(source, NAMES, probes=source >= 2))


def llvm_output(merge, *arguments):
    output = merge.folder / "llvm.out"
    llvm_profdata("22", "merge", "-sample", "-o", output, *arguments)
    return output.read_bytes()


def our_text(merge, *arguments):
    return re.sub(rb"\A#.*\n", b"", merge("-text", *arguments))


def assert_as_llvm(merge, *arguments):
    assert our_text(merge, *arguments) == llvm_output(merge, "-text", *arguments)


@pytest.mark.parametrize("source", NESTED)
@pytest.mark.parametrize(
    "options",
    [[FLAT], [NEST], [TRIM_COLD], ["-function=[1-5a]", "-no-function=^(ma|fn1)", FLAT]],
    ids=" ".join,
)
def test_nested_profiles_match_llvm(source, options, merge):
    assert_as_llvm(merge, profile_for(source, nested_samples, merge), *options)


@pytest.mark.parametrize("source", CONTEXTS)
@pytest.mark.parametrize(
    "options",
    [
        [FLAT],
        [NEST],
        [NEST, "-generate-merged-base-profiles"],
        [MERGE_COLD],
        [TRIM_COLD],
        [TRIM_COLD, "-profile-summary-cutoff-cold=940000", "-profile-summary-cutoff-hot=5"],
        [MERGE_COLD, "-profile-summary-cold-count=700", NEST],
        [MERGE_COLD, TRIM_COLD, "-profile-summary-cold-count=700"],
        [MERGE_COLD, "-sample-frame-depth-for-cold-context=2", "-profile-summary-cold-count=9000"],
        ["-function=:[23] @ [^ ]+$"],
        ["-no-function=^(main|fn0)$", NEST],
    ],
    ids=" ".join,
)
def test_context_profiles_match_llvm(source, options, merge):
    assert_as_llvm(merge, profile_for(source, context_samples, merge), *options)


@pytest.mark.parametrize("options", [[FLAT], [NEST], [TRIM_COLD], ["-function=fn1$"]], ids=" ".join)
@pytest.mark.parametrize("seed", [1, 2])
def test_flags_and_summary_match_llvm(seed, options, merge):
    profile = profile_for(seed, context_samples, merge)
    ours, theirs = read(merge(profile, *options)), read(llvm_output(merge, profile, *options))
    assert ours.same_content(theirs)
    assert (ours.preinlined, ours.stored_summary) == (theirs.preinlined, theirs.stored_summary)


def test_without_contexts_there_is_nothing_to_merge(merge):
    arguments = [profile_for(1, nested_samples, merge), "-profile-summary-cold-count=700"]
    assert merge(*arguments, MERGE_COLD, TRIM_COLD) == merge(*arguments, TRIM_COLD)
    assert merge(*arguments) == merge(*arguments, MERGE_COLD)
    assert "no contexts to merge" in merge.messages


def test_the_older_spelling_nests(merge):
    profile = SAMPLES / "sources/cs.proftext"
    theirs = llvm_profdata("16", "merge", "-sample", "-text", "-gen-cs-nested-profile", profile)
    assert merge("-text", "-gen-cs-nested-profile", profile) == theirs.stdout


def test_nesting_keeps_an_inlinee_that_is_there_already(merge):
    profile = merge.file("in", "[f]:10:1\n 1: g:10\n  1: 10\n[f:1 @ g]:5:1\n 1: 5\n")
    assert merge("-text", profile, NEST) == b"f:15:1\n 1: g:15\n  1: 15\n"


def test_nesting_too_deep_is_refused(merge):
    chain = (f"[{'f:1 @ ' * depth}f]:1:1\n 2: 1\n" for depth in range(1002))
    assert "more than 1000 deep" in merge.error(merge.file("in", *chain), NEST)


def test_flattening_prefers_the_attributes_of_the_function_itself(merge):
    content = "f:9:1\n 1: g:8\n  1: 8\n  !Attributes: 2\ng:1:1\n 1: 1\n !Attributes: 1\n"
    flat = trees(read(merge(merge.file("in", content), FLAT)))
    assert {tree.name: (tree.total, tree.attributes) for tree in flat} == {
        b"f": (9, 0),
        b"g": (9, 1),
    }


def test_saturation_and_other_checksums_are_reported(merge):
    huge = merge.file("huge", *(f"[a:{at} @ f]:{2**63}:0\n 1: 1\n" for at in (1, 2)))
    assert merge("-text", huge, FLAT) == b"f:%d:0\n 1: 2\n" % (2**64 - 1)
    assert "f: Counter overflow" in merge.messages
    stale = merge.file(
        "stale", *(f"[a:{n} @ f]:{n}:0\n 1: {n}\n !CFGChecksum: {n}\n" for n in (1, 2))
    )
    assert merge("-text", stale, FLAT) == b"f:2:0\n 1: 2\n !CFGChecksum: 2\n"
    assert "f: Function hash mismatch" in merge.messages


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("-sample-frame-depth-for-cold-context=0", "at least 1"),
        ("-profile-summary-cutoff-cold=1000000", "exceeds the maximum cutoff"),
        ("-convert-sample-profile-layout=tree", "Cannot find option named 'tree'"),
    ],
)
def test_bad_values(option, words, merge):
    assert words in merge.error(SAMPLES / "sources/cs.proftext", MERGE_COLD, option)


def test_a_whole_name_matches_its_hash(merge):
    profile = SAMPLES / "llvm-22/nested.md5.extbinary"
    name = trees(read("sources/nested.proftext"))[0].name.decode()
    assert_as_llvm(merge, profile, f"-no-function={name}")
    assert_as_llvm(merge, profile, f"-function={name}")
    assert len(read(merge(profile, f"-function={name}")).table) == 1
    merge(profile, f"-function=^{name}")
    assert "only hashes of names" in merge.messages


REMAPPING = {"fn0": "fn1", "fn1": "fn0", "fn2": "both", "fn3": "both", "fn4": "fn5"}


def remapping_file(merge, remapping=REMAPPING):
    return merge.file("map", *(f"{old} {new}\n" for old, new in remapping.items()))


@pytest.mark.parametrize("seed", range(2))
def test_renaming_matches_llvm(seed, merge):
    profile = profile_for(seed, nested_samples, merge)
    assert_as_llvm(merge, profile, f"-weighted-input=2,{profile}", "-r", remapping_file(merge))


@pytest.mark.parametrize("generate", [nested_samples, context_samples])
def test_renaming_keeps_contexts_checksums_and_attributes(generate, merge):
    profile = profile_for(3, generate, merge)
    swaps = {"fn0": "fn1", "fn1": "fn0", "fn2": "zeta"}
    edited = re.sub(r"fn\d+", lambda name: swaps.get(name[0], name[0]), profile.read_text())
    expected = llvm_output(merge, "-text", merge.file("edited", edited))
    assert merge("-text", profile, "-r", remapping_file(merge, swaps)) == expected


def test_renaming_reaches_hashed_names_and_the_symbol_list(merge):
    profile = profile_for(0, nested_samples, merge)
    hashed = merge.folder / "hashed"
    hashed.write_bytes(merge(profile, "-use-md5", "-prof-sym-list", merge.file("list", "fn2\nx")))
    renamed = read(merge(hashed, "-r", remapping_file(merge)))
    expected = read(llvm_output(merge, profile, "-use-md5", "-r", remapping_file(merge)))
    assert text(renamed) == text(expected)
    assert renamed.symbols == (b"both", b"x")


@pytest.mark.parametrize("encoding", ["-text", "-binary", "-extbinary", "-compress-all-sections"])
@pytest.mark.parametrize("share", [1, 0.999, 0.6, 0.3, 0.01])
def test_a_size_limit_keeps_the_functions_that_llvm_keeps(encoding, share, merge):
    profile = merge.file("in", nested_samples(0, [f"function{number}" for number in range(90)]))
    limit = int(len(merge(profile, encoding)) * share)
    arguments = [profile, encoding, f"-output-size-limit={limit}"]
    output = merge.folder / "llvm.out"
    theirs = llvm_profdata("22", "merge", "-sample", "-o", output, *arguments, status=None)
    ours = merge(*arguments, status=theirs.returncode)
    if share < 0.1:
        assert "Profile encoding too large" in merge.messages
    else:
        assert len(ours) <= limit
        assert text(read(ours)) == text(read(output.read_bytes()))


@pytest.mark.parametrize("encoding", ["-text", "-binary", "-extbinary"])
def test_labels_count_towards_the_size_limit(encoding, merge):
    profile = profile_for(0, nested_samples, merge)
    limit = len(merge(profile, encoding))
    output = merge(profile, encoding, f"-output-size-limit={limit}", "--label", "team=storage")
    assert len(output) <= limit
    assert b"storage" in output


def test_labels_outlast_every_step(merge):
    profile = profile_for(0, context_samples, merge)
    steps = [MERGE_COLD, NEST, "-function=o", "-r", remapping_file(merge)]
    assert b"storage" in merge(profile, "--label", "team=storage", *steps)


def _few_hot_and_many_cold(cold):
    lines = "".join(f" {line}: {10**9}\n" for line in range(1, 3000))
    hot = "".join(f"hot{number}:{10**12}:0\n{lines}" for number in range(4))
    return hot, "".join(f"c{number}:{cold - number}:0\n 1: 1\n" for number in range(cold))


@pytest.mark.parametrize("encoding", ["-text", "-binary", "-extbinary"])
@pytest.mark.parametrize("room", [-20_000, -1, 0, 100, 2000])
def test_many_small_steps_end_where_llvm_ends(encoding, room, merge):
    hot, cold = _few_hot_and_many_cold(1000)
    limit = len(merge(merge.file("hot", hot), encoding)) + room
    arguments = [merge.file("in", hot + cold), encoding, f"-output-size-limit={limit}"]
    output = merge.folder / "llvm.out"
    llvm_profdata("22", "merge", "-sample", "-o", output, *arguments)
    assert text(read(merge(*arguments))) == text(read(output.read_bytes()))


@pytest.mark.parametrize("cold", [1000, 10_000])
def test_a_compressed_file_is_written_only_a_few_times(cold, merge, monkeypatch):
    hot, others = _few_hot_and_many_cold(cold)
    scattered = "".join(f" {line}: {line**5 % 999_983}\n" for line in range(1, 10_000))
    hot += f"hottest:{10**13}:0\n{scattered}"
    limit = len(merge(merge.file("hot", hot), "-compress-all-sections")) + 200
    sizes, encode = [], writing.encode_sample

    def noting_size(*arguments, **options):
        content = encode(*arguments, **options)
        sizes.append(len(content))
        return content

    monkeypatch.setattr(writing, "encode_sample", noting_size)
    profile = merge.file("in", hot + others)
    output = merge(profile, "-compress-all-sections", f"-output-size-limit={limit}")
    assert len(sizes) < 50
    assert limit - 50 < len(output) <= limit
    kept = len(read(output).table) - 5
    expected = hot + "".join(others.splitlines(keepends=True)[: 2 * kept])
    assert text(read(output)) == text(read(expected.encode()))
