"""Refuses a profile that a reader would not get back from an encoding.

The writers of text and of name tables check their own names as they go.
"""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import TYPE_CHECKING
from profdata._base.text import to_text
from profdata._sample.formats.layouts import layout_for
from profdata._sample.formats.writing import Style
from profdata._sample.kernels.queries import used_names
from profdata._sample.model.profile import SampleModel

if TYPE_CHECKING:
    from profdata._sample.kernels import limits, read_text
else:
    limits = optional.later("profdata._sample.kernels.limits")
    read_text = optional.later("profdata._sample.kernels.read_text")


def unwritable_name(name: bytes, encoding: str, style: Style) -> ProfileError:
    """The error for a name that would read back as something else."""
    reader = "" if style.release is None else f" in LLVM {style.release}"
    return error(
        "unwritable-name",
        f"this name would not read back from the {encoding} encoding{reader}",
        function=to_text(name),
        hint="Extensible Binary for LLVM 14 or later holds any name without a NUL byte",
    )


def check_writable(model: SampleModel, encoding: str, style: Style) -> None:
    """Raise `ProfileError` if the file would be unreadable, or would say something else."""
    if encoding == "gcc" and (index := limits.first_overflowing_function(model.table)) is not None:
        raise error(
            "sum-overflow",
            "cannot write GCC's encoding, whose reader adds up a function's lines: "
            "these add up to more than 64 bits hold",
            function=to_text(model.title(index)),
            hint="the other encodings store the total",
        )
    if (name := _misread_name(model, encoding, style)) is not None:
        raise unwritable_name(name, encoding, style)


def _misread_name(model: SampleModel, encoding: str, style: Style) -> bytes | None:
    table = model.table
    if model.hashed or style.hash_names:
        return None
    # Up to LLVM 13, a binary file spells a context as one name, in brackets.
    names_spell_contexts = encoding == "binary" or (
        encoding == "extbinary" and (style.split or not layout_for(style.release).context_section)
    )
    number = None
    if encoding == "gcc":
        number = limits.first_name_with_nul(table, used_names(table))
    elif model.contexts and (encoding == "text" or names_spell_contexts):
        # `SampleContext::decodeContextString` ends a frame's name at its first colon.
        number = limits.first_name_that_breaks_context(table, colons_allowed=style.release is None)
    elif names_spell_contexts and read_text.any_bracketed(table):
        titles = map(table.title, range(len(table)))
        return next(each for each in titles if each.startswith(b"[") and each.endswith(b"]"))
    return None if number is None else table.names[number]
