"""Compares `show` and `overlap` of instrumentation profiles with llvm-profdata 22."""

import csv

from support import DATA, llvm_profdata
from support.sample_reports import ours

INSTR = DATA / "instr"
MAX = 2**64 - 1


def _read_by_22(row):
    versions = {"raw": ["10"], "indexed": [str(number) for number in range(2, 14)]}
    return row["format"] not in versions or row["version"] in versions[row["format"]]


with open(INSTR / "manifest.tsv") as manifest:
    READ_BY_22 = [
        row["file"] for row in csv.DictReader(manifest, delimiter="\t") if _read_by_22(row)
    ]


def assert_like_llvm(capfdbinary, *arguments):
    theirs = llvm_profdata("22", *arguments, status=None)
    out, _ = ours(capfdbinary, *arguments, status=theirs.returncode)
    assert out == theirs.stdout, arguments


def record(name, hashed, counts, calls=None, sizes=None):
    """In the text format. `calls` and `sizes` are lists of sites, each a list of pairs."""
    lines = [name, hashed, len(counts), *counts]
    kinds = {kind: sites for kind, sites in enumerate((calls, sizes)) if sites}
    lines += [len(kinds)] if kinds else []
    for kind, sites in kinds.items():
        lines += [kind, len(sites)]
        for site in sites:
            lines += [len(site), *(f"{value}:{count}" for value, count in site)]
    return "".join(f"{line}\n" for line in lines) + "\n"


def profile(folder, *records, name="profile", header=":ir\n"):
    (folder / name).write_bytes((header + "".join(records)).encode("utf-8", "surrogateescape"))
    return folder / name


def random_profile(chance, folder, name):
    """Few names, hashes and shapes, so that two such profiles match and clash in every way."""

    def count():
        return chance.choice([0, 0, 1, 7, chance.randrange(10**4), chance.randrange(10**12)])

    def sites(values):
        chosen = (chance.sample(values, chance.randint(0, 3)) for _ in range(2))
        return [[(value, count()) for value in site] for site in chosen]

    records = []
    functions = [(f"f{number}", hashed) for number in range(12) for hashed in (1, 2, 2**60 + 3)]
    for function, hashed in chance.sample(functions, 18):
        counts = [count() for _ in range(chance.choice([3, 3, 3, 1]))]
        if chance.random() < 0.05:
            counts[0] = MAX - chance.randrange(2)
        calls = sites(["f0", "f1", "f2", "other"]) if chance.random() < 0.8 else None
        records.append(record(function, hashed, counts, calls, sites([0, 8, 513, 70000])))
    return profile(folder, *records, name=name, header=chance.choice([":ir\n", ":csir\n", ""]))
