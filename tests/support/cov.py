"""Runs `profdata cov` in this process, and builds coverage sections that no compiler writes."""

import hashlib
import struct
import tarfile
from functools import cache
from typing import NamedTuple

from profdata._base.diagnostics import ProfileError
from profdata._base.workers import ONE_THREAD
from profdata._cli.main import main
from profdata._coverage.binaries import Binaries
from profdata._coverage.join import Join
from profdata._coverage.llvm_cov.export import ExportOptions
from profdata._coverage.llvm_cov.json_export import json_pieces
from profdata._coverage.llvm_cov.lcov import lcov_records
from profdata._coverage.loading import load_objects
from profdata._coverage.project.mappings import files_of
from profdata._coverage.project.model import missing_text
from profdata._coverage.project.names import MappedNames
from profdata._objects.opening import objects_in, open_object
from profdata._pipeline.decode import Decoder
from support import DATA

FIXTURES = DATA / "coverage"
BUILDS = FIXTURES / "builds"
SECTIONS = ("__llvm_covmap", "__llvm_covfun", "__llvm_prf_names")


class Done(NamedTuple):
    out: str
    err: str


class Cov:
    """Calling it runs one command line in the fixtures' folder."""

    def __init__(self, capfdbinary, monkeypatch):
        self._capture = capfdbinary
        monkeypatch.chdir(FIXTURES)

    def __call__(self, *words, status=0):
        found = main(["cov", *map(str, words)])
        done = Done(*(each.decode(errors="surrogateescape") for each in self._capture.readouterr()))
        assert found == status, done.err
        return done


@cache
def answers():
    with tarfile.open(FIXTURES / "answers.tar.xz") as archive:
        return {member.name: archive.extractfile(member).read().decode() for member in archive}


def inputs_of(*builds):
    """The program and the raw profiles of each build."""
    folders = [BUILDS / build for build in builds]
    profiles = [path for folder in folders for path in sorted(folder.glob("*.profraw"))]
    return [
        *(f"-object={folder / 'program'}" for folder in folders),
        *(f"-instr-profile={path}" for path in profiles),
    ]


def model_of(path):
    [model] = Decoder().decode(memoryview(path.read_bytes()), str(path), print)
    return model


def numbers(*values):
    """Each as unsigned LEB128."""
    encoded = bytearray()
    for value in values:
        while value >= 0x80:
            encoded.append(value & 0x7F | 0x80)
            value >>= 7
        encoded.append(value)
    return bytes(encoded)


def counter(index):
    return index << 2 | 1


def difference(expression):
    return expression << 2 | 2


def total(expression):
    return expression << 2 | 3


def expansion(file_id):
    return file_id << 3 | 4


def mapping(*file_ids, expressions=()):
    """Each file id is a list of regions, each a tuple of its numbers. All lie in one file."""
    return b"".join(
        [
            numbers(len(file_ids), *[1] * len(file_ids), len(expressions)),
            *(numbers(*operands) for operands in expressions),
            *(numbers(len(each), *(n for region in each for n in region)) for each in file_ids),
        ]
    )


def sections_for(functions, path=b"/src/a.c", version=7):
    """The three sections of one unit. `functions` has a mapping for each name; every hash is 1."""

    def hashed(text):
        return hashlib.md5(text).digest()[:8]

    def padded(content):
        return content + bytes(-len(content) % 8)

    listed = b"\1/" + numbers(len(path)) + path
    file_names = numbers(2, len(listed), 0) + listed
    unit = padded(struct.pack("<4I", 0, len(file_names), 0, version - 1) + file_names)
    records = b"".join(
        padded(hashed(name) + struct.pack("<IQ", len(body), 1) + hashed(file_names) + body)
        for name, body in functions.items()
    )
    names = b"\1".join(functions)
    return unit, records, numbers(len(names), 0) + names


def sections_of(path):
    with open_object(str(path)) as file:
        return [file.content(name) for name in SECTIONS]


def binary_with(sections):
    """The smallest 64-bit ELF executable that has these contents as its coverage sections."""
    names = "".join(f"\0{name}" for name in SECTIONS).encode() + b"\0"
    body, rows = b"", [bytes(64)]
    for name, content in [("", names), *zip(SECTIONS, sections, strict=False)]:
        place = names.index(f"{name}\0".encode())
        rows.append(struct.pack("<II16xQQ24x", place, 1, 64 + len(body), len(content)))
        body += content
    fields = b"\x7fELF\2\1\1", 2, 62, 64 + len(body), 64, len(rows), 1
    return struct.pack("<16sHH20xQ10xHHH", *fields) + body + b"".join(rows)


def export_everything(contents, models):
    """Whether these binaries were accepted. A refusal must name the file and the place."""
    try:
        binaries = Binaries()
        for content in contents:
            binaries.add("binary", load_objects(objects_in("binary", content=content)))
        join = Join(binaries)
        for model in models:
            join.add(["profile"], model)
        coverage = join.finish(lambda _: None)
    except ProfileError as problem:
        assert problem.diagnostic.file == "binary"
        assert problem.diagnostic.offset or problem.diagnostic.function
        return False
    for write in (lcov_records, json_pieces):
        assert all(map(len, write(coverage, coverage.paths, ExportOptions(), ONE_THREAD)))
    for file in map(coverage.file, coverage.paths):
        views = [function.view() for function in file.functions()]
        for view in [*views, *(each.view() for each in file.expansions())]:
            assert all(branch.line <= branch.end_line for branch in view.branches())
    names = MappedNames(binaries.mappings.names).readable
    files = files_of(coverage, coverage.paths, names, with_regions=True, with_segments=True)
    for (file, totals), source in zip(files, map(coverage.file, coverage.paths), strict=True):
        assert file.totals() == totals
        assert len(file.functions) <= len(source.defined)
    options = {"with_regions": True, "with_segments": False, "without_details": coverage.paths}
    outlines = files_of(coverage, coverage.paths, names, **options)
    for (file, totals), (outline, its_totals) in zip(files, outlines, strict=True):
        assert (its_totals, outline.last_line()) == (totals, file.last_line())
        assert missing_text(outline.lines) == missing_text(file.lines)
    for model in models:
        assert all(all(ran.counts) for ran in join.lines_run_by(model, coverage.paths).values())
    return True
