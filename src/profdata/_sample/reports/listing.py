"""A sample profile's functions and symbols, as llvm-profdata lists them."""

from __future__ import annotations

from profdata._base.hints import Callable, Iterable, NamedTuple
from profdata._core.spelling import Respell
from profdata._sample.kernels.listing import JsonListing, Listing, Sink, Speller
from profdata._sample.model.profile import SampleModel


class _Wording(NamedTuple):
    function: bytes = b"Function: "
    checksum: bytes = b"CFG checksum "
    line_count: bytes = b" sampled lines"
    lines: bytes = b"Samples collected in the function's body {"
    no_lines: bytes = b"No samples collected in the function's body"
    calls: bytes = b", calls:"
    vtables: bytes = b"vtables:"
    inlinees: bytes = b"Samples collected in inlined callsites {"
    no_inlinees: bytes = b"No inlined callsites in this function"
    inlinee: bytes = b"inlined callee: "


_WORDING = _Wording()
NO_FUNCTION = b"%b: 0, 0, 0%b\n%b\n%b\n" % (
    _WORDING.function,
    _WORDING.line_count,
    _WORDING.no_lines,
    _WORDING.no_inlinees,
)
"""What stands for a function that was asked for and is not there."""

# The `json` module spells two of the controls otherwise.
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in range(0x20)}
_JSON_ESCAPES |= str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r", '"': '\\"', "\\": "\\\\"})


def write_functions(model: SampleModel, respell: Respell, write: Callable[[bytes], None]) -> None:
    """Pass the text of every function to `write`, in pieces that end with a whole line."""
    Listing(Speller(model.table, respell), _WORDING).write(Sink(write))


def write_json(model: SampleModel, respell: Respell, write: Callable[[bytes], None]) -> None:
    """The same in LLVM's JSON, which has no place for callers, checksums or vtables."""

    def escaped(name: bytes) -> bytes:
        shown = respell(name) if respell else name
        return shown.decode("utf-8", "replace").translate(_JSON_ESCAPES).encode()

    JsonListing(Speller(model.table, escaped)).write(Sink(write))


def symbol_list(symbols: Iterable[bytes], respell: Respell = None) -> bytes:
    """What `--show-prof-sym-list` prints."""
    names = map(respell, symbols) if respell else symbols
    return b"\n".join((b"======== Dump profile symbol list ========", *names, b""))
