"""Sample profiles for tests: in and out of the library, random ones, and odd files."""

import struct
from pathlib import Path

import pytest
from hypothesis import strategies as st

from profdata._base.diagnostics import ProfileError
from profdata._core.releases import Target, parse_release
from profdata._sample.formats.decode import SampleDecoder
from profdata._sample.model.trees import Location, SampleLine, SampleTree, function_tree
from profdata._sample.ops.merge import SampleSum
from profdata._sample.writing import encode_sample
from support import DATA

SAMPLES = DATA / "sample"
MAX = 2**64 - 1


def no_warning(diagnostic):
    pytest.fail(f"unexpected warning: {diagnostic}")


def ignore(_diagnostic):
    pass


def read(source, warn=no_warning):
    """`source` is the content, or a path under the sample fixtures."""
    content = (SAMPLES / source).read_bytes() if isinstance(source, str | Path) else source
    return SampleDecoder().decode(memoryview(content), warn)


def source(name):
    folder = "programs" if name in ("pipeline", "unique") else "sources"
    return read(f"{folder}/{name}.proftext")


def write(model, encoding=None, *, llvm=None, allow_loss=False, warn=no_warning, **options):
    target = Target(llvm and parse_release(str(llvm)), allow_loss, warn)
    return bytes(encode_sample(model, target, encoding=encoding, **options))


def text(model):
    return write(model, "text", warn=ignore)


def merged(*inputs, warn=no_warning):
    """Each input is a model, or a model and its weight."""
    total = SampleSum()
    for position, each in enumerate(inputs):
        model, weight = each if len(each) == 2 else (each, 1)
        total.add(model, weight, position)
    return total.finish("input-{}".format, warn)


def trees(model):
    return [function_tree(model.table, index) for index in range(len(model.table))]


def refusal(action, *arguments, **options):
    """The diagnostic of the ProfileError that the action must raise."""
    with pytest.raises(ProfileError) as caught:
        action(*arguments, **options)
    return caught.value.diagnostic


def records(profile_text):
    """Each line with those that it is nested in, in no order, since releases differ in that."""
    path = []
    found = []
    for line in profile_text.splitlines():
        content = line.strip()
        if not line.startswith(b"#") and content not in (b"!Attributes: 0", b"!Flat"):
            path[len(line) - len(line.lstrip()) :] = [sorted(content.split())]
            found.append(list(path))
    return sorted(found)


def uleb(*numbers):
    encoded = bytearray()
    for number in numbers:
        while number > 127:
            encoded.append(number & 127 | 128)
            number >>= 7
        encoded.append(number)
    return bytes(encoded)


def prefix(kind, version=103):
    return uleb(0x5350524F46343200 + kind, version)


def binary_file(names, functions):
    """Version 102, which needs no summary."""
    return prefix(0xFF, 102) + uleb(len(names)) + b"".join(n + b"\0" for n in names) + functions


def extensible_file(*sections, version=103):
    """Each section is a type, flags and content."""
    table = prefix(4, version) + struct.pack("<Q", len(sections))
    offset = len(table) + 32 * len(sections)
    for kind, flags, content in sections:
        table += struct.pack("<4Q", kind, flags, offset, len(content))
        offset += len(content)
    return table + b"".join(content for _, _, content in sections)


_NAMES = st.sampled_from([b"a", b"ab", b"B", b"ns::f(int, int)", b"g.__uniq.7", b"gr\xc3\xb6\xff"])
_COUNTS = st.integers(0, 3) | st.integers(0, 10**6) | st.sampled_from([2**32, 2**63, MAX])
_LOCATIONS = st.builds(Location, st.sampled_from([0, 1, 200, 65535]), st.sampled_from([0, 1, 300]))
_TALLIES = st.dictionaries(_NAMES, _COUNTS, max_size=3)


def random_functions(*, probes=False, contexts=False, extras=True):
    """Few names and places, so that the functions of two profiles meet."""

    def tree(depth):
        top = depth == 0
        metadata = extras and (top or not contexts)
        checksums = [7, MAX] if top else [0, 7, MAX] if metadata else [0]
        inlinees = st.just([]) if depth == 2 else _distinct(st.tuples(_LOCATIONS, tree(depth + 1)))
        callers = st.lists(st.tuples(_NAMES, _LOCATIONS), max_size=2 if top and contexts else 0)
        return st.builds(
            SampleTree,
            name=_NAMES,
            total=_COUNTS,
            head=_COUNTS if top else st.just(0),
            lines=st.dictionaries(_LOCATIONS, st.builds(SampleLine, _COUNTS, _TALLIES), max_size=3),
            inlinees=inlinees,
            vtables=st.dictionaries(_LOCATIONS, _TALLIES.filter(bool), max_size=int(extras)),
            checksum=st.sampled_from(checksums if probes else [0]),
            attributes=st.integers(0, 7 if metadata else 0),
            callers=callers.map(tuple),
        )

    return st.lists(tree(0), min_size=1, max_size=3, unique_by=lambda t: (t.name, t.callers))


def _distinct(inlinees):
    return st.lists(inlinees, max_size=2, unique_by=lambda pair: (pair[0], pair[1].name))
