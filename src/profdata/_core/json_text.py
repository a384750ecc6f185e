"""JSON for reports whose strings are names."""

from profdata._base import optional


def as_json(value: object) -> bytes:
    """The value as compact JSON, in UTF-8."""
    # A byte that is not UTF-8 is a lone surrogate here, which only an escape can spell.
    text = optional.json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace")
