"""Compares `show` and `overlap` of sample profiles with llvm-profdata 22."""

import re
from itertools import groupby

from profdata._cli.main import main
from support import llvm_profdata
from support.sample import SAMPLES

# LLVM 22 cannot read these, or takes the contexts of LLVM 12 for names.
_NOT_READ_ALIKE = re.compile(
    r"expected|v2\.gcov|v104|^unreadable|^llvm-3\.8|^llvm-1[23]/(probe|cs).*extbinary"
)
READ_ALIKE = sorted(
    name
    for path in SAMPLES.glob("*/*")
    if path.suffix in (".proftext", ".binary", ".extbinary", ".gcov")
    and not _NOT_READ_ALIKE.search(name := path.relative_to(SAMPLES).as_posix())
)

# LLVM leaves rows of equal weight in the order of its hash table.
_TABLES = re.compile(rb"(?s)(.*?(?:Entry sample|Test samples) +Function name\n)(.*)")


def ours(capfdbinary, *arguments, status=0):
    """Standard output and standard error, without starting a process."""
    found = main([str(word) for word in arguments])
    out, err = capfdbinary.readouterr()
    assert found == status, err
    return out, err.decode()


def saved(folder, content, name="profile"):
    (folder / name).write_bytes(content)
    return folder / name


def without_hash_order(output):
    """Rows with the same total (hot functions) or base samples (overlap) become sorted."""
    parts = _TABLES.fullmatch(output) if b"Function name\n" in output else None
    if not parts:
        return output
    column = 6 if b"Test samples" in parts[1][-100:] else 0
    ties = groupby(parts[2].splitlines(keepends=True), key=lambda row: row.split()[column])
    return parts[1] + b"".join(row for _, rows in ties for row in sorted(rows))


def assert_like_llvm(capfdbinary, command, *arguments):
    theirs = llvm_profdata("22", command, "-sample", *arguments, status=None)
    out, _ = ours(capfdbinary, command, "-sample", *arguments, status=theirs.returncode)
    assert without_hash_order(out) == without_hash_order(theirs.stdout), (command, *arguments)
    return out


def random_profile(chance, kind):
    """Text with few names and places, so that two such profiles meet at every depth."""
    names = [f"f{number}" for number in range(12)]

    def body(depth):
        indent = " " * depth
        for place in chance.sample(["1", "2", "2.1", "3", "9"], chance.randint(0, 5)):
            count = chance.choice([0, 1, 50, chance.randint(0, 1000), chance.randint(0, 10000)])
            yield f"{indent}{place}: {count}\n"
        sites = [f"{line}: {name}" for line in (1, 4) for name in names[:4]]
        for site in chance.sample(sites, chance.randint(0, 6 // depth**2)):
            yield f"{indent}{site}:1\n"
            yield from body(depth + 1)
        if kind == "probes":
            yield f"{indent}!CFGChecksum: 7\n"

    if kind == "contexts":
        callers = ("", "f0:1 @ ", "f0:1.1 @ ", "f0:1 @ f1:1 @ ", "f9:1 @ f1:1 @ ")
        titles = [f"[{path}{name}]" for path in callers for name in names[:3]]
    else:
        titles = names
    functions = (f"{title}:9:1\n{''.join(body(1))}" for title in chance.sample(titles, 9))
    return "".join(functions).encode()
