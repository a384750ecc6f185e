import pickle
import re

import pytest

import profdata
from profdata import InstrFunction, InstrProfile
from support import DATA, llvm_profdata
from support import profdata as command
from support.labels import INSTR, SAMPLE, content_of

INDEXED = DATA / "instr" / "indexed"


def counters(**functions):
    return InstrProfile(InstrFunction(name, *fields) for name, fields in functions.items())


def test_overlap_of_counters():
    base = counters(both=(1, [30, 10]), changed=(1, [20]), gone=(1, [30]), idle=(1, [10]))
    test = counters(both=(1, [2, 6]), changed=(2, [1]), idle=(1, [0]), new=(1, [1]))
    found = profdata.overlap(base, content_of(test))
    assert found.similarity == pytest.approx(0.2 + 0.1)
    assert [(f.name, f.status, f.similarity, f.test_share) for f in found.functions] == [
        ("both", "matched", 0.5, 0.8),
        ("changed", "mismatched", 0, 0.1),
        ("idle", "idle", 0, 0),
        ("new", "only-in-test", 0, 0.1),
        ("gone", "only-in-base", 0, 0),
        ("changed", "mismatched", 0, 0),
    ]
    assert [f.base_share for f in found.functions] == [0.4, 0, 0.1, 0, 0.3, 0.2]
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_profile_overlaps_itself_whole():
    path = INDEXED / "v13-llvm22-calls.profdata"
    found = profdata.overlap(path, profdata.merge([(path, 3)]))
    assert found.similarity == found.value_similarity["indirect_call"] == pytest.approx(1)
    assert profdata.overlap(InstrProfile(), InstrProfile()).similarity == 0


def test_overlap_of_one_stage():
    path = INDEXED / "v13-llvm22-cs.profdata"
    for marked in (False, True):
        functions = profdata.overlap(path, path, context_sensitive=marked).functions
        assert {bool(f.hash >> 60 & 1) for f in functions} == {marked}


def test_overlap_of_samples_is_llvms_and_prefers_names_to_hashes(tmp_path):
    base, test = b"f:8:0\n 1: 6\n 2: 2\ng:2:0\n 1: 2\n", b"f:9:0\n 1: 3\n 2: 6\nh:1:0\n 1: 1\n"
    found = profdata.overlap(base, content_of(profdata.read(test), use_md5=True))
    assert [f.status for f in found.functions] == ["matched", "only-in-test", "only-in-base"]
    assert [f.name for f in found.functions][::2] == ["f", "g"]
    (tmp_path / "base").write_bytes(base)
    (tmp_path / "test").write_bytes(test)
    report = llvm_profdata("22", "overlap", "--sample", "base", "test", cwd=tmp_path).stdout
    assert re.search(rb"profile similarity: (\S+)%", report)[1] == b"%.3f" % (
        found.similarity * 100
    )


def test_the_wrong_family_is_refused():
    for call, *sources in [
        (profdata.overlap, INSTR, SAMPLE),
        (profdata.overlap, SAMPLE, InstrProfile()),
        (profdata.order, SAMPLE),
    ]:
        with pytest.raises(profdata.ProfileError, match="this is a"):
            call(*sources)


def test_order_is_that_of_the_command():
    path = INDEXED / "v13-llvm22-temporal.profdata"
    lines = command("order", path).stdout.decode().splitlines()
    symbols = [line for line in lines if not line.startswith("#")]
    assert profdata.order(path) == profdata.order(profdata.read(path)) == symbols
    assert "main" in symbols
