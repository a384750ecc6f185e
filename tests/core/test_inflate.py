"""zlib streams, whose size a file states and may misstate."""

import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profdata._base.diagnostics import KernelFault
from profdata._core.inflate import inflate

PLAIN = b"names\x01" * 40
PACKED = zlib.compress(PLAIN)


@given(st.binary(), st.integers(0, 9))
def test_what_zlib_packs_comes_back(plain, level):
    assert inflate(zlib.compress(plain, level), len(plain), 0) == plain


def test_the_most_that_a_stream_can_hold_comes_back():
    plain = bytes(50_000_000)
    assert inflate(zlib.compress(plain, 9), len(plain), 0) == plain


@pytest.mark.parametrize(
    ("packed", "size"),
    [
        *((PACKED, size) for size in (0, 1, len(PLAIN) - 1, len(PLAIN) + 1, 2**40, 2**64 - 1)),
        (PACKED[:-1], len(PLAIN)),
        (PACKED[:-1] + bytes([PACKED[-1] ^ 1]), len(PLAIN)),
        (zlib.compress(b"x"), 0),
        (b"no stream", 0),
        (b"", 0),
    ],
)
def test_a_wrong_size_or_a_damaged_stream_is_refused(packed, size):
    with pytest.raises(KernelFault) as caught:
        inflate(packed, size, 7)
    assert (caught.value.reason, caught.value.place) == ("bad-compression", 7)
