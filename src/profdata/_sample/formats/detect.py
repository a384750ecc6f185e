"""Tells a sample profile's encoding from its first bytes, without loading a reader."""

MAGICS = {
    "binary": b"\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53",
    "compbinary": b"\x82\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53",
    "extbinary": b"\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53",
    "gcc": b"adcg",
}
"""The first bytes of each encoding. LLVM's are the ULEB128 of `SPMagic` in SampleProf.h."""
_FIRST_LOOK = 1024
# A .gcda file has GCC's magic too. The last byte of the first tag tells them apart, if it is there.
_AUTOFDO_TAG_ENDS = (b"\xaa", b"\xa8", b"")


def recognise(content: memoryview) -> str | None:
    """The encoding: text, binary, compbinary, extbinary or gcc. None for anything else."""
    start = bytes(content[:12])
    for encoding, magic in MAGICS.items():
        # GCC's magic could begin a name, but its header has zeros, which text never does.
        if start.startswith(magic) and (encoding != "gcc" or b"\0" in start):
            is_gcda = encoding == "gcc" and bytes(content[15:16]) not in _AUTOFDO_TAG_ENDS
            return None if is_gcda else encoding
        if encoding != "gcc" and start and magic.startswith(start):
            return encoding  # cut short, which its reader will say
    _, lines = leading_lines(content, 2)
    if not lines or not _is_header(lines[0].partition(b"\r")[0]):
        return None
    if _ends_in_time_of_day(lines[0]) and not (lines[1:] and _is_body(lines[1])):
        return None
    # An instrumentation profile's first name may look like a header; its hash comes next.
    return None if len(lines) > 1 and _is_hash(lines[1]) else "text"


def leading_lines(content: memoryview, count: int) -> tuple[list[bytes], list[bytes]]:
    """The comments before the first significant line, and up to `count` significant lines."""
    size = _FIRST_LOOK
    while True:
        start = bytes(content[:size])
        whole = size >= len(content) or b"\0" in start
        comments: list[bytes] = []
        lines: list[bytes] = []
        for line in start.split(b"\n")[: None if whole else -1]:
            line = line.strip(b" \t\r")
            if line.startswith(b"#"):
                if not lines:
                    comments.append(line)
            elif line:
                lines.append(line)
                if len(lines) == count:
                    return comments, lines
        if whole:
            return comments, lines
        size *= 8


def _is_header(line: bytes) -> bool:
    name, *counts = line.rsplit(b":", 2)
    return b"\0" not in name and len(counts) == 2 and all(map(bytes.isdigit, counts))


def _is_hash(line: bytes) -> bool:
    return line.isdigit() or (line[:2] in (b"0x", b"0X") and b":" not in line)


def _ends_in_time_of_day(header: bytes) -> bool:
    """A log's `Started at 12:30:45` would pass for a function with 30 samples."""
    name, *counts = header.rsplit(b":", 2)
    hour = name.rpartition(b" ")[2]
    hour = hour.rpartition(b"T")[2] if hour[:1].isdigit() else hour
    return hour.isdigit() and len(hour) <= 2 and all(len(count) == 2 for count in counts)


def _is_body(line: bytes) -> bool:
    location, found, _ = line.partition(b": ")
    return bool(found) and (location[:1] == b"!" or location.replace(b".", b"").isdigit())
