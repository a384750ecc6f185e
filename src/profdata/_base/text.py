"""Names are bytes in files and `str` in Python. These conversions lose nothing."""

from profdata._base.functions import cache


def to_text(name: bytes) -> str:
    """A name as `str`. A byte that is not UTF-8 becomes a lone surrogate."""
    return name.decode("utf-8", "surrogateescape")


def to_bytes(name: str) -> bytes:
    """The reverse of `to_text`."""
    return name.encode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot drive a terminal."""
    return text if text.isprintable() else text.translate(_escapes())


@cache
def _escapes() -> dict[int, str]:
    """For the C0 and C1 controls, and the bytes that were not UTF-8."""
    escapes = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}
    return escapes | {0xDC00 + byte: f"\\x{byte:02x}" for byte in range(0x80, 0x100)}


def counted(count: int, noun: str) -> str:
    """For messages: "1 input", or "2,000 inputs"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
