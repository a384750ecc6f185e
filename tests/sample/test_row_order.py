"""A binary file may list rows in any order, and twice. The reader sorts only if it sees a need."""

from collections import Counter
from itertools import product

import pytest

from support.sample import binary_file, read, text, uleb

pytestmark = pytest.mark.parametrize(
    "names", [(b"a", b"b", b"c"), (b"c", b"a", b"b"), (b"a", b"a", b"b")]
)
# Each row is a number and the index of a name.
ROWS = [rows for size in (2, 3) for rows in product(product((1, 2), range(3)), repeat=size)]


def body_of(names, lines, inlinees=b"\0"):
    """The text of one function, without its first line."""
    return text(read(binary_file(names, uleb(0, 0, 9) + lines + inlinees))).partition(b"\n")[2]


def test_targets_go_by_falling_count_and_then_by_name(names):
    for rows in [*ROWS, [(20 - at, at == 11) for at in range(12)]]:
        calls = Counter()
        for count, name in rows:
            calls[names[name]] += count
        ranked = sorted(calls.items(), key=lambda target: (-target[1], target[0]))
        targets = b"".join(uleb(name, count) for count, name in rows)
        expected = b" 1: 9%b\n" % b"".join(b" %b:%d" % target for target in ranked)
        assert body_of(names, uleb(1, 1, 0, 9, len(rows)) + targets) == expected


def test_inlinees_go_by_line_and_then_by_name(names):
    for rows in ROWS:
        totals = Counter((line, names[name]) for line, name in rows)
        inlinees = b"".join(uleb(line, 0, name, 1, 0, 0) for line, name in rows)
        expected = b"".join(b" %d: %b:%d\n" % (*key, totals[key]) for key in sorted(totals))
        assert body_of(names, b"\0", uleb(len(rows)) + inlinees) == expected


def test_the_lines_of_an_inlinee_go_by_line_and_then_by_discriminator(names):
    for rows in ROWS:
        counts = Counter((line, index + 1) for line, index in rows)
        lines = b"".join(uleb(line, index + 1, 1, 0) for line, index in rows)
        inlinee = uleb(1, 5, 0, 2, 7, len(rows)) + lines + b"\0"
        expected = b"".join(b"  %d.%d: %d\n" % (*key, counts[key]) for key in sorted(counts))
        assert body_of(names, b"\0", inlinee) == b" 5: %b:7\n%b" % (names[2], expected)
