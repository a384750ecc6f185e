"""Text profiles as plain values, written and parsed without the product's code."""

import csv
from collections import Counter, deque

from profdata._cli.main import main
from profdata._instr.model.profile import InstrModel
from profdata._io.inputs import Input
from profdata._pipeline.reading import Operand, ReadOptions
from support import DATA

INSTR = DATA / "instr"
with (INSTR / "manifest.tsv").open(newline="") as _table:
    MANIFEST = list(csv.DictReader(_table, delimiter="\t"))
UNKNOWN = "** External Symbol **"


def read_stored(name, warn, content=None, wanted=None):
    """The model of one file, with its records as they are stored."""
    return Operand(Input(name, loaded=content), ReadOptions(), warn).model(InstrModel, wanted)


def record(name, hashed, counters, bitmap=(), sites=None):
    """`sites` maps a kind to its sites, each a list of (value, count)."""
    lines = [name, hashed, len(counters), *counters]
    if bitmap:
        lines += [f"${len(bitmap)}", *map(hex, bitmap)]
    if sites:
        lines.append(len(sites))
        for kind, of_kind in sites.items():
            lines += [kind, len(of_kind)]
            for site in of_kind:
                lines += [len(site), *(f"{value}:{count}" for value, count in site)]
    return "".join(f"{line}\n" for line in lines) + "\n"


def parse(text):
    """{(name, hash): (counters, bitmap, sites)}, and each directive as a key of its own."""
    lines = deque(line for line in text.splitlines() if line and not line.startswith("#"))
    parsed = {}
    while lines and lines[0].startswith(":"):
        directive = lines.popleft()
        parsed[directive] = True
        if directive == ":temporal_prof_traces":
            count, stream_size = int(lines.popleft()), int(lines.popleft())
            traces = [(int(lines.popleft()), lines.popleft()) for _ in range(count)]
            parsed[directive] = (stream_size, traces)
    while lines:
        key = (lines.popleft(), int(lines.popleft()))
        assert key not in parsed
        counters = [int(lines.popleft()) for _ in range(int(lines.popleft()))]
        bitmap = []
        if lines and lines[0][0] == "$" and lines[0][1:].isdigit():
            bitmap = [int(lines.popleft(), 0) for _ in range(int(lines.popleft()[1:]))]
        sites = {}
        for _ in range(int(lines.popleft()) if lines and lines[0].isdigit() else 0):
            kind = int(lines.popleft())
            sites[kind] = [_parse_site(lines) for _ in range(int(lines.popleft()))]
        parsed[key] = (counters, bitmap, sites)
    return parsed


def _parse_site(lines):
    site = Counter()
    for _ in range(int(lines.popleft())):
        value, _, count = lines.popleft().rpartition(":")
        site[value or UNKNOWN] += int(count)
    return dict(site)


def parse_file(path):
    return parse(path.read_text(encoding="utf-8", errors="surrogateescape"))


def counters_of(parsed):
    return {key[0]: value[0] for key, value in parsed.items() if isinstance(key, tuple)}


class Merger:
    """Runs `profdata merge` in this process. `messages` is what the last run printed."""

    def __init__(self, folder, capsys):
        self.folder = folder
        self.output = folder / "merged.out"
        self.messages = ""
        self._capsys = capsys

    def file(self, name, *pieces):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes("".join(pieces).encode())
        return path

    def __call__(self, *arguments, status=0):
        """The bytes written, or None."""
        self.output.unlink(missing_ok=True)
        found = main(["merge", "-o", str(self.output), *map(str, arguments)])
        self.messages = self._capsys.readouterr().err
        assert found == status, self.messages
        return self.output.read_bytes() if self.output.exists() else None

    def records(self, *arguments):
        self("--text", *arguments)
        return parse_file(self.output)

    def error(self, *arguments):
        assert self(*arguments, status=1) is None
        return self.messages
