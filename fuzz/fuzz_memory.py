"""`fuzz_memory.py READER CORPUS [LIBFUZZER-OPTION...]`: the readers of memory profiles.

READER is memory-raw, memory-section or memory-text. What is accepted is added up, and must come
back from a section as it went in.
"""

import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["profdata._memprof"]):
    from profdata._base.diagnostics import ProfileError
    from profdata._core.origin import Origin
    from profdata._memprof.formats.binaries import ProfiledBinaries
    from profdata._memprof.formats.read_raw import decode_raw
    from profdata._memprof.formats.read_section import decode_section
    from profdata._memprof.formats.read_yaml import decode_yaml
    from profdata._memprof.formats.write_section import write_section
    from profdata._memprof.formats.write_yaml import yaml_parts
    from profdata._memprof.model.fields import FULL_SCHEMA
    from profdata._memprof.model.summary import summarise
    from profdata._memprof.ops.merge import MemorySum
    from profdata._memprof.reports.listing import raw_listing
    from profdata._native.buffer import Buffer
    from support.memprof import MEMPROF, unpacked_binary

READER, CORPUS = sys.argv.pop(1), Path(sys.argv[1])
FIXTURES = ("clang-14", "clang-17", "clang-19", "clang-22")
BINARIES = ProfiledBinaries(str(unpacked_binary(CORPUS.parent, name)) for name in FIXTURES)
SEEDS = {"memory-raw": "*.memprofraw", "memory-section": "*.memprofdata", "memory-text": "*.yaml"}
HEADER_BYTES = 48


def ignore(warning):
    pass


def decode(content):
    if READER == "memory-raw":
        return decode_raw(content, BINARIES, ignore)
    if READER == "memory-text":
        return decode_yaml(content)
    start = int.from_bytes(content[HEADER_BYTES - 8 : HEADER_BYTES], "little")
    return decode_section(content, start, Origin("indexed"))


def try_input(content):
    model = None
    with suppress(ProfileError):
        model = decode(memoryview(content)) if content else None
    if model is None:
        return
    total = MemorySum()
    total.add(model, 1, 0)
    total.add(model, 3, 1)
    merged = total.finish(str, ignore)
    list(raw_listing(model, model.process) if model.process else yaml_parts(merged, 22))
    out = Buffer(bytes(HEADER_BYTES))
    write_section(out, merged, len(content) % 5, FULL_SCHEMA)
    again = decode_section(out.view(), HEADER_BYTES, Origin("indexed")).records()
    records = merged.records()
    assert sorted(again.guid) == sorted(records.guid)
    assert summarise(again).contexts == summarise(records).contexts
    assert len(again.call_stack) == len(records.call_stack)


for number, seed in enumerate(sorted(MEMPROF.rglob(SEEDS[READER]))):
    (CORPUS / f"seed-{number}").write_bytes(seed.read_bytes())
atheris.Setup(sys.argv, try_input)
atheris.Fuzz()
