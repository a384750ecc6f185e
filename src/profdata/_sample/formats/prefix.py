"""The start of the three binary encodings: magic, version and summary."""

from profdata._base.diagnostics import error
from profdata._core.summary import Percentile, Summary
from profdata._core.uleb import encode_numbers
from profdata._native.buffer import Buffer
from profdata._native.cursor import Cursor
from profdata._sample.formats.detect import MAGICS
from profdata._sample.formats.layouts import REFUSED_VERSIONS, VERSIONS_OF


def read_version(cursor: Cursor, encoding: str) -> int:
    """Skip the magic and read the version. Raises if the encoding has no such version."""
    cursor.skip(len(MAGICS[encoding]))
    version = cursor.uleb()
    if version not in VERSIONS_OF[encoding]:
        feature = f" ({REFUSED_VERSIONS[version]})" if version in REFUSED_VERSIONS else ""
        known = ", ".join(map(str, VERSIONS_OF[encoding]))
        raise error(
            "unknown-version",
            f"Unsupported sample profile format version {version}{feature}",
            hint=f"the versions of {encoding} that can be read are {known}",
        )
    return version


def write_prefix(out: Buffer, encoding: str, version: int) -> None:
    """Write the magic and the version."""
    out.write(MAGICS[encoding] + encode_numbers(version))


def read_summary(cursor: Cursor) -> Summary:
    """The stored summary. Sample profiles do not store `max_internal_count`, so that is 0."""
    total, max_count, max_head, counters, functions, cutoffs = (cursor.uleb() for _ in range(6))
    percentiles = tuple(
        Percentile(cursor.uleb(), cursor.uleb(), cursor.uleb()) for _ in range(cutoffs)
    )
    return Summary(functions, counters, total, max_count, max_head, 0, percentiles)


def write_summary(out: Buffer, summary: Summary) -> None:
    """Write the summary as `read_summary` reads it."""
    out.write(encode_numbers(summary.total, summary.max_count, summary.max_function_count))
    out.write(encode_numbers(summary.counters, summary.functions, len(summary.percentiles)))
    for percentile in summary.percentiles:
        out.write(encode_numbers(*percentile))


def write_sizes(out: Buffer, plain: int, packed: int) -> None:
    """What comes before a compressed section's bytes."""
    out.write(encode_numbers(plain, packed))
