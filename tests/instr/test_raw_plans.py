"""The quick ways through the raw reader give what the plain way gives."""

from random import Random

import pytest

from profdata._base import thresholds
from profdata._base.diagnostics import KernelFault, ProfileError
from profdata._base.workers import ONE_THREAD, Workers
from profdata._instr.family import recovery_planner
from profdata._instr.formats.raw.decoder import RawDecoder
from profdata._instr.formats.raw.header import read_header
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.plan import plan_as_stated, plan_in_order
from profdata._instr.kernels.records import COLUMNS
from profdata._instr.model.functions import functions_of
from profdata._native.column import Column
from profdata._native.names import Names
from profdata._pipeline.decode import Decoder
from support.instr import INSTR, MANIFEST

RAW = [row["file"] for row in MANIFEST if row["format"] == "raw"]
IN_ORDER = [
    "raw/v04-clang9-ir.profraw",
    "raw/v07-clang13-i386-ir.profraw",
    "raw/v08-clang14-s390x-ir.profraw",
    "raw/v10-clang22-block-coverage.profraw",
    "raw/v11-clang23-fe.profraw",
    "platforms/v08-clang14-windows-fe.profraw",
    "platforms/v10-clang22-windows-ir.profraw",
]


def new_decoder(workers=ONE_THREAD):
    return RawDecoder(Decoder(workers=workers).context, None, recovery_planner)


def contents(plan):
    columns = {name: list(getattr(plan.template, name)) for name in COLUMNS}
    return columns, plan._replace(template=None, values=plan.values is not None)


def compare_planners(content):
    """Whether the quick planner took the profile."""
    content, names = memoryview(content), NameReader(Names(), ONE_THREAD)
    try:
        header = read_header(content, 0)
        quick = header.end <= len(content) and plan_in_order(content, header, names)
    except (ProfileError, KernelFault):
        return False
    if quick:
        records, plan = plan_as_stated(content, header, names)
        assert records.fill_sections(header)
        assert contents(quick) == contents(plan)
    return bool(quick)


def test_both_planners_agree_on_every_fixture():
    assert set(IN_ORDER) < {name for name in RAW if compare_planners((INSTR / name).read_bytes())}


@pytest.mark.parametrize("name", IN_ORDER)
def test_both_planners_agree_on_damaged_files(name):
    whole, random, taken = (INSTR / name).read_bytes(), Random(name), set()
    for offset in range(len(whole)):
        changed = bytearray(whole)
        changed[offset] ^= 1 << random.randrange(8)
        taken.add(compare_planners(changed))
    assert taken == {True, False}


def test_names_split_in_batches_on_threads_are_the_same(monkeypatch):
    def read_all(workers):
        decoder = new_decoder(workers)
        files = (memoryview((INSTR / name).read_bytes()) for name in RAW)
        return [list(functions_of(decoder.decode(each, pytest.fail).records)) for each in files]

    expected = read_all(ONE_THREAD)
    for name in ("NAME_BATCH_BYTES", "NAME_BYTES_SPLIT_ON_THREADS", "CACHED_NAME_BYTES"):
        monkeypatch.setattr(thresholds, name, 0)
    assert read_all(Workers(3)) == expected


def test_only_tables_with_the_same_functions_share_a_module_key():
    decoder = new_decoder()
    first, second, other = (
        decoder.decode(memoryview((INSTR / f"raw/{name}.profraw").read_bytes()), pytest.fail)
        for name in ("v10-clang22-ir", "v10-clang22-ir-run2", "v10-clang22-fe")
    )
    table = first.records
    assert table.module_key is second.records.module_key is not None
    assert other.records.module_key is not table.module_key
    assert table.replace(counters=Column(table.counters)).module_key is table.module_key
    assert table.replace(hash=Column(table.hash)).module_key is None


def test_programs_that_take_turns_give_the_same_before_and_after_they_are_kept():
    names = ("v10-clang22-ir", "v10-clang22-fe", "v10-clang22-ir-run2", "v11-clang23-fe")
    files = [memoryview((INSTR / f"raw/{name}.profraw").read_bytes()) for name in names]

    alone = [list(functions_of(new_decoder().decode(each, pytest.fail).records)) for each in files]
    shared, kept = new_decoder(), []
    for _ in range(8):
        tables = [shared.decode(each, pytest.fail).records for each in files]
        assert [list(functions_of(table)) for table in tables] == alone
        kept.append(all(table.module_key for table in tables))
    assert (kept[0], kept[-1]) == (False, True)


def test_modules_that_change_places_in_a_file_keep_their_own_counts():
    names = ("v10-clang22-ir", "v10-clang22-ir-run2", "v10-clang22-fe", "v11-clang23-fe")
    modules, random = [(INSTR / f"raw/{name}.profraw").read_bytes() for name in names], Random(1)

    def functions(decoder, content):
        tables = decoder.decode(memoryview(content), lambda warning: None).tables
        return [list(functions_of(table)) for table in tables]

    alone = {module: functions(new_decoder(), module)[0] for module in modules}
    shared = new_decoder()
    for _ in range(60):
        chosen = random.choices(modules, k=random.choice((1, 2, 3, 20)))
        for _ in range(2):
            assert functions(shared, b"".join(chosen)) == [alone[module] for module in chosen]
