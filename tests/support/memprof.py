"""Memory profiles: the fixtures, and readers of LLVM's text that share no code with the product."""

import gzip
import hashlib
import struct
from collections import Counter

import yaml

from profdata._cli.main import main
from support import DATA

MEMPROF = DATA / "memprof"
CLANG_22 = MEMPROF / "clang-22"
HOT_COLD = ("AllocCount", "TotalSize", "TotalLifetime", "TotalLifetimeAccessDensity")


def guid(name):
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")


def unpacked_binary(folder, fixture, name="pantry"):
    """The debug file of a fixture's program, as a file in `folder`."""
    source = MEMPROF / fixture.replace("rewritten-16", "clang-17") / f"{name}.debug.gz"
    path = folder / f"{fixture}-{name}"
    if not path.exists():
        path.write_bytes(gzip.decompress(source.read_bytes()))
    return path


class Command:
    """Runs profdata in this process. `messages` is what the last call printed."""

    def __init__(self, folder, capsys):
        self.folder = folder
        self.messages = ""
        self._capsys = capsys
        self._made = 0

    def __call__(self, *words, status=0):
        """The path of the output."""
        self._made += 1
        output = self.folder / f"{self._made}.out"
        found = main([*map(str, words), "-o", str(output)])
        self.messages = self._capsys.readouterr().err
        assert found == status, self.messages
        return output

    def binary(self, fixture, name="pantry"):
        return f"--profiled-binary={unpacked_binary(self.folder, fixture, name)}"

    def file(self, content):
        self._made += 1
        path = self.folder / f"{self._made}.in"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def document(self, *words):
        """The YAML of a merge."""
        return document(self("merge", "--text", *words).read_text())


def document(text):
    *_, last = yaml.load_all(text, yaml.CSafeLoader)
    return last


def _stack(frames):
    inline = "IsInlineFrame" if frames and "IsInlineFrame" in frames[0] else "Inline"
    return tuple((f["Function"], f["LineOffset"], f["Column"], bool(f[inline])) for f in frames)


def sites(found):
    """Each allocation site of YAML or of a raw file's listing: function, stack and block."""
    records = found.get("HeapProfileRecords") or found["MemprofProfile"]["Records"]
    return [
        (record.get("GUID", record.get("FunctionGUID")), _stack(s["Callstack"]), s["MemInfoBlock"])
        for record in records
        for s in record.get("AllocSites", ())
    ]


def totals(*documents):
    """The sum of each field that clang reads, by function, stack and field."""
    sums = Counter()
    for function, stack, block in (site for found in documents for site in sites(found)):
        sums.update({(function, stack, field): block[field] for field in HOT_COLD})
    return dict(sums)


def call_sites(found):
    return {
        (record["GUID"], _stack(site["Frames"]))
        for record in found["HeapProfileRecords"]
        for site in record.get("CallSites", ())
    }


def layout_of(path):
    """The indexed version of a file, its section's version, and how many fields the schema has."""
    content = path.read_bytes()
    version, start = struct.unpack_from("<I28xQ", content, 8)
    [section] = struct.unpack_from("<Q", content, start)
    section = section if section < 24 else 0
    [fields] = struct.unpack_from("<Q", content, start + (24, 32, 48, 32, 92)[section])
    return version, section, fields


def one_context(function="f", callers=("main",), inlined=0, **fields):
    """YAML of one allocation site in `function`, whose first `inlined` frames are inline."""
    frames = ", ".join(
        f"{{Function: {name}, LineOffset: 1, Column: 2, IsInlineFrame: {depth < inlined}}}"
        for depth, name in enumerate((function, *callers))
    )
    block = ", ".join(f"{name}: {value}" for name, value in fields.items())
    site = f"{{Callstack: [{frames}], MemInfoBlock: {{{block}}}}}"
    return f"---\nHeapProfileRecords:\n  - GUID: {function}\n    AllocSites:\n      - {site}\n"
