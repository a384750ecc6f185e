"""Words for what the sample kernels refuse."""

from profdata._base.diagnostics import KernelFault, ProfileError, error
from profdata._sample.kernels.table import DEPTH_LIMIT, LINE_LIMIT

TRUNCATED = "Truncated profile data"
"""How LLVM's message about a file that ends early begins."""
MALFORMED = "Malformed sample profile data"
"""How LLVM's message about other damage begins."""
HASHED_MARK = b"# profdata: names are MD5 hashes"
"""The comment which says that a text profile's names are hashes. This is a stored format."""
SUFFIX_MARK = b"# profdata: hashed names keep their .__uniq. suffixes"
"""The comment that stands for `layouts.UNIQUE_SUFFIXES` in such a text. It is stored too."""

# For each reason that a kernel can give: the code and the message. `{value}` is the offending
# number, and `{part}` is what was being read.
_WORDS = {
    "truncated": ("truncated", f"{TRUNCATED}: {{part}} needs more bytes than there are"),
    "bad-compression": ("bad-compression", "Uncompress failure: {part} does not inflate"),
    "bad-name-index": ("malformed", "Truncated function name table: there is no name {value}"),
    "bad-context-index": ("malformed", f"{MALFORMED}: there is no context {{value}}"),
    "empty-context": ("malformed", f"{MALFORMED}: a context has no frames"),
    "bad-offset": ("malformed", f"{MALFORMED}: no function is at the listed offset {{value}}"),
    "bad-histogram": ("malformed", f"{MALFORMED}: {{value}} is not the kind for call targets"),
    "left-over": ("malformed", f"{MALFORMED}: {{value}} bytes are left over in {{part}}"),
    "number-too-large": ("malformed", f"{MALFORMED}: a number in {{part}} is too large"),
    "not-a-number": ("malformed", f"{MALFORMED}: expected a number"),
    "line-too-large": ("malformed", f"{MALFORMED}: line offset {{value}} is above {LINE_LIMIT}"),
    "discriminator-too-large": (
        "malformed",
        f"{MALFORMED}: discriminator {{value}} does not fit 32 bits",
    ),
    "too-deep": ("limit-exceeded", f"inlinees are nested more than {DEPTH_LIMIT} deep"),
    "too-many-repeats": ("limit-exceeded", "functions are repeated more than {value:,} times"),
    "too-many-lines": (
        "limit-exceeded",
        "there are more than {value} lines, calls or inlinees",
    ),
    "nul-in-text": ("malformed", f"{MALFORMED}: a NUL byte in text"),
    "lone-cr": ("malformed", f"{MALFORMED}: a line ends in CR alone, not in LF or CRLF"),
    "bad-header": ("malformed", "Expected 'mangled_name:NUM:NUM'"),
    "bad-line": ("malformed", "Expected 'NUM[.NUM]: NUM[ mangled_name:NUM]*'"),
    "bad-metadata": ("malformed", "Expected '!CFGChecksum: NUM', '!Attributes: NUM' or '!Flat'"),
    "bad-context": ("malformed", "Expected a context such as '[caller:NUM @ callee]'"),
    "tab-indent": ("malformed", "Expected one space of indentation for each level, not a tab"),
    "no-indent": ("malformed", "Expected indentation, which says whose line this is"),
    "numeric-name": ("malformed", "Expected an inlinee's name, not a number"),
    "not-a-hash": ("malformed", "Expected a hash in decimal, as the file's comment announces"),
}
_HINTS = {"numeric-name": f"if the names are hashes, make '{HASHED_MARK.decode()}' the first line"}


def binary_error(fault: KernelFault, part: str, offset: int | None = None) -> ProfileError:
    """A kernel's fault in a binary profile, in words.

    `part` is what was being read. For a compressed section, `offset` replaces the fault's own
    place.
    """
    code, message = _WORDS[fault.reason]
    message = message.format(part=part, value=fault.value)
    return error(code, message, offset=fault.place if offset is None else offset)


def text_error(fault: KernelFault, found: str) -> ProfileError:
    """A kernel's fault in a text profile, in words. `found` is the text of the line."""
    code, message = _WORDS[fault.reason]
    message = message.format(part="the line", value=fault.value)
    if message.startswith("Expected"):
        message += f", found {found}"
    return error(code, message, line=fault.place, hint=_HINTS.get(fault.reason))


class Reading:
    """A `with` block in which a kernel's fault becomes an error about `part`."""

    def __init__(self, part: str, offset: int | None = None) -> None:
        self._part = part
        self._offset = offset

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, fault: BaseException | None, _traceback: object) -> None:
        if isinstance(fault, KernelFault):
            raise binary_error(fault, self._part, self._offset) from None
