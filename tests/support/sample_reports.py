"""Compares `show` and `overlap` of sample profiles with llvm-profdata 22."""

import re
from itertools import groupby

from profdata._cli.main import main
from support import llvm_profdata

# LLVM leaves rows of equal weight in the order of its hash table.
_TABLES = re.compile(rb"(?s)(.*?(?:Entry sample|Test samples) +Function name\n)(.*)")


def ours(capfdbinary, *arguments, status=0):
    """Standard output and standard error, without starting a process."""
    found = main([str(word) for word in arguments])
    out, err = capfdbinary.readouterr()
    assert status in (None, found), err
    return out, err.decode()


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
