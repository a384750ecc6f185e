"""Static libraries: `ar` archives in the GNU, BSD, COFF and thin variants."""

from __future__ import annotations

import os

from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import Iterator
from profdata._base.text import to_text
from profdata._io.random_access import RandomAccess, open_random_access

_THIN = b"!<thin>\n"
MAGICS = (b"!<arch>\n", _THIN)

_HEADER_SIZE = 60
_LONG_NAMES = b"//"
_BSD_LONG_NAME = b"#1/"
_LONGEST_PATH = 4096


def members(source: RandomAccess) -> Iterator[RandomAccess]:
    """Each member but the symbol tables, readable until the next is asked for.

    A thin archive holds only paths, which start from its own folder.
    """
    is_thin = source.read(0, len(_THIN)) == _THIN
    long_names = b""
    at = len(_THIN)
    while at < source.size:
        header = source.read(at, _HEADER_SIZE)
        name, digits = header[:16].rstrip(), header[48:58].strip()
        if header[58:] != b"`\n" or not digits.isdigit():
            raise _damaged("a member's header is malformed", source, at)
        start, size = at + _HEADER_SIZE, int(digits)
        is_table = name.startswith(b"/") and not name[1:2].isdigit()
        end = start if is_thin and not is_table else start + size
        if end > source.size:
            raise _damaged("it is cut short in a member", source, at)
        if name == _LONG_NAMES:
            long_names = source.read(start, size)
        elif name.startswith(b"/") and name[1:].isdigit():
            # GNU ends each long name with a slash and a line feed, and Microsoft with a NUL.
            offset = int(name[1:])
            name = long_names[offset : offset + _LONGEST_PATH].partition(b"\n")[0]
        elif name.startswith(_BSD_LONG_NAME) and name[3:].isdigit():
            length = min(int(name[3:]), size)
            name, start, size = source.read(start, length), start + length, size - length
        path = to_text(name.partition(b"\0")[0].removesuffix(b"/"))
        if is_thin and not is_table:
            path = os.path.join(os.path.dirname(source.name), path)
            if not os.path.isfile(path):
                message = f"the thin archive's member {path} is missing"
                raise error("bad-binary", message, file=source.name, offset=at)
            with open_random_access(path) as member:
                yield member
        elif not (is_table or path.startswith("__.SYMDEF")):
            yield source.part(start, size, f"{source.name}({path})")
        at = end + end % 2


def _damaged(cause: str, source: RandomAccess, offset: int) -> ProfileError:
    message = f"the archive is damaged: {cause}"
    return error("bad-binary", message, file=source.name, offset=source.start + offset)
