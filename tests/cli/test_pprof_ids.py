"""Parca takes an id for a place in the list. `go tool pprof` renumbers, and so cannot show this."""

import gzip
import io

from support.exports import Commands
from support.generated import nested_samples

LOCATION, FUNCTION = 4, 5


def number(stream):
    value = shift = 0
    while (byte := stream.read(1)[0]) >= 0x80:
        value |= (byte & 0x7F) << shift
        shift += 7
    return value | byte << shift


def fields(message):
    """Each field's number and its value, which in a profile is an integer or bytes."""
    stream = io.BytesIO(message)
    while stream.tell() < len(message):
        tag, value = number(stream), number(stream)
        yield tag >> 3, stream.read(value) if tag & 7 else value


def test_ids_count_up_from_one(tmp_path):
    path = Commands(tmp_path).export("pprof", nested_samples(1, [f"f{n}" for n in range(50)]))
    profile = list(fields(gzip.decompress(path.read_bytes())))
    for kind in (LOCATION, FUNCTION):
        ids = [dict(fields(message))[1] for field, message in profile if field == kind]
        assert len(ids) > 10
        assert ids == list(range(1, len(ids) + 1))
