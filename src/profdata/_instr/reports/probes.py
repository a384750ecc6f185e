"""The records in a binary's debug information, in YAML as LLVM spaces and quotes it."""

from __future__ import annotations

import re

from profdata._base.hints import Iterable
from profdata._base.text import to_text

_PLAIN = re.compile(r"[\w^.]([\w^., \t-]*[\w^.,-])?", re.ASCII)
_NOT_A_STRING = re.compile(
    r"null|Null|NULL|true|True|TRUE|false|False|FALSE|\.(nan|NaN|NAN|inf|Inf|INF)"
    r"|0o[0-7]+|0x[0-9a-fA-F]+|(\d+\.?\d*|\.\d+)([eE]-?\d+)?"
)
_ESCAPES = {"\\": r"\\", '"': r"\"", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


def probes_as_yaml(probes: Iterable[tuple[bytes, int, int, int, bytes, bytes, int]]) -> str:
    """Each has a name, hash, counter offset, counter count, linkage name, file and line."""
    lines = ["---", "Probes:"]
    for name, hashed, offset, count, linkage_name, file, line in probes:
        fields = {
            "Linkage Name:": linkage_name and _scalar(linkage_name),
            "CFG Hash:": f"0x{hashed:X}",
            "Counter Offset:": f"0x{offset:X}",
            "Num Counters:": str(count),
            "File:": file and _scalar(file),
            "Line:": line,
        }
        lines.append(f"  - Function Name:   {_scalar(name)}")
        lines += [f"    {key:<17}{value!s}" for key, value in fields.items() if value]
    return "\n".join([*lines, "...\n"])


def _scalar(value: bytes) -> str:
    text = to_text(value)
    if _PLAIN.fullmatch(text) and not _NOT_A_STRING.fullmatch(text):
        return text
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, value.decode(errors="replace"))) + '"'


def _escaped(char: str) -> str:
    if char.isprintable() or char in _ESCAPES:
        return _ESCAPES.get(char, char)
    return f"\\x{ord(char):02X}" if ord(char) < 0x100 else f"\\U{ord(char):08X}"
