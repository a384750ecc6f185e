"""Memory profiles in Python."""

import pickle
from importlib.util import find_spec

import pytest

import profdata
from support import require
from support.memprof import CLANG_22, MEMPROF, guid, unpacked_binary
from support.servers import Cluster

LONG, SHORT = CLANG_22 / "long.memprofraw", CLANG_22 / "short.memprofraw"
COMBINED = CLANG_22 / "with-counts.memprofdata"

pytestmark = pytest.mark.filterwarnings("error::profdata.ProfileWarning")


@pytest.fixture
def binaries(tmp_path):
    return [unpacked_binary(tmp_path, "clang-22")]


def written(profile, tmp_path, **options):
    profdata.write(profile, tmp_path / "written", **options)
    return (tmp_path / "written").read_bytes()


def test_a_raw_file_has_names_and_fields(binaries):
    profile = profdata.read(LONG, profiled_binaries=binaries)
    assert (type(profile), profile.encoding, profile.version) == (profdata.MemoryProfile, "raw", 5)
    [shelf] = profile.find("_Z5shelfi")
    assert shelf.counts == (1, 20)
    winter, daily = shelf.allocations
    assert winter.stack[1] == (guid("_Z12winter_storev"), "_Z12winter_storev", 1, 10, False)
    assert (winter.cold, daily.cold, daily.fields["MaxSize"]) == (True, False, 88)
    assert [site.frames[0].line_offset for site in profile.find("main")[0].call_sites] == [
        2,
        3,
        5,
        6,
    ]
    assert sum(context.fields["AllocCount"] for context in profile.contexts) == 62
    assert (profile.find("absent"), profile.find("shelf")) == ([], [shelf])
    kinds = (profdata.MemoryFunction, profdata.Allocation, profdata.Frame, profdata.CallSite)
    values = (shelf, winter, winter.stack[0], profile.find("main")[0].call_sites[0])
    assert tuple(map(type, values)) == kinds


def test_a_missing_binary_is_asked_for_in_pythons_terms():
    with pytest.raises(profdata.ProfileError) as refusal:
        profdata.read(LONG)
    assert "profiled_binaries=[...]" in refusal.value.diagnostic.hint


@pytest.mark.parametrize("name", ["long", "long.v4-full", "by-hand", "with-counts"])
def test_reading_and_writing_loses_nothing(name, tmp_path):
    profile = profdata.read(CLANG_22 / f"{name}.memprofdata")
    assert profdata.read(written(profile, tmp_path)) == profile
    assert pickle.loads(pickle.dumps(profile)) == profile
    assert profile != profdata.read(CLANG_22 / "both.memprofdata")


def test_merging_and_writing_is_the_command(binaries, command, tmp_path):
    expected = command("merge", command.binary("clang-22"), LONG, f"--weighted-input=2,{SHORT}")
    short = profdata.read(SHORT, profiled_binaries=binaries)
    merged = profdata.merge([LONG, (short, 2)], profiled_binaries=binaries, family="memory")
    assert written(merged, tmp_path) == expected.read_bytes()
    long = profdata.read(LONG, profiled_binaries=binaries)
    found = written(long, tmp_path, memprof_version=4, memprof_full_schema=True)
    assert found == (CLANG_22 / "long.v4-full.memprofdata").read_bytes()


def test_counts_carry_their_memory_profile_along(tmp_path):
    both, memory = profdata.read(COMBINED), profdata.read(CLANG_22 / "long.memprofdata")
    assert (len(both.functions), both.memory) == (6, memory)
    changed = both.filter(lambda function: function.name == "main").with_labels({"a": "b"})
    again = profdata.read(written(profdata.merge([changed]), tmp_path))
    assert (len(again.functions), again.memory) == (1, memory.with_labels({"a": "b"}))
    assert both.scale(2).memory == memory
    counts = both.with_memory(None)
    assert profdata.read(written(counts, tmp_path)).memory is None
    assert written(counts.with_memory(memory), tmp_path) == COMBINED.read_bytes()
    with pytest.raises(profdata.ProfileError, match="cannot write the memory profile"):
        written(both, tmp_path, encoding="text")
    with pytest.warns(profdata.ProfileWarning, match="counts too"):
        assert profdata.read(COMBINED, family="memory") == memory
    with pytest.raises(profdata.ProfileError, match="this is a memory profile"):
        profdata.read(CLANG_22 / "long.memprofdata", family="instr")


def test_functions_can_be_chosen(tmp_path):
    profile = profdata.read(MEMPROF / "pantry.yaml")
    assert profile.flags == {"callees", "data-accesses"}
    assert profile.data_accesses == {"recipes": 40, 777: 5, "old_labels": 0, 888: 0}
    main = profile.filter(lambda function: function.name == "main")
    assert main == profdata.read(MEMPROF / "pantry.yaml", functions=["main"])
    [found] = profdata.read(written(main, tmp_path)).functions
    assert (found.guid, found.name) == (guid("main"), "0xdb956436e78dd5fa")
    assert found.call_sites[0].callees == (guid("_Z5shelfi"), 0x1234)
    assert profile.find("_Z5shelfi") == list(profile.filter(lambda f: f.allocations).functions)


def test_export_is_the_command(binaries, command, tmp_path):
    words = ("export", "--format=folded", "--by=allocations", command.binary("clang-22"), LONG)
    output = tmp_path / "stacks"
    profdata.export(LONG, output, format="folded", by="allocations", profiled_binaries=binaries)
    assert output.read_bytes() == command(*words).read_bytes()


def test_a_cluster_writes_the_same_bytes(binaries, tmp_path):
    require(find_spec("distributed"), "the 'cluster' extra")
    from distributed import Client

    inputs = [LONG, (SHORT, 3), COMBINED, MEMPROF / "pantry.yaml"] * 3
    expected = written(profdata.merge(inputs, profiled_binaries=binaries), tmp_path)
    with Cluster(tmp_path) as cluster:
        cluster.add_workers(2)
        with Client(cluster.address, set_as_default=False) as client:
            merged = profdata.merge(inputs, profiled_binaries=binaries, client=client)
    assert written(merged, tmp_path) == expected
