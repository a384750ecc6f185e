"""Colours for text outputs, and what keeps names and source from driving a terminal."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import NamedTuple

RED, GREEN, YELLOW, MAGENTA, CYAN = 31, 32, 33, 35, 36
"""The numbers of ANSI's text colours."""
ON_RED, ON_CYAN = 41, 46
"""Those of its backgrounds."""

_CONTROLS = rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]"


class Style(NamedTuple):
    """Where the text goes."""

    has_colours: bool = False
    is_terminal: bool = False

    def coloured(self, text: bytes, colour: int | None) -> bytes:
        """The text in a terminal's colour, if colours are on."""
        return b"\x1b[0;%dm%b\x1b[0m" % (colour, text) if colour and self.has_colours else text

    def harmless(self, text: bytes) -> bytes:
        """On a terminal each byte of a control character becomes `?`, so that columns stay."""
        if not self.is_terminal:
            return text
        return optional.re.sub(_CONTROLS, lambda found: b"?" * len(found[0]), text)
