"""The former home of `Descriptors`, until correlation imports it from `plan`."""

from profdata._instr.formats.raw.plan import Descriptors

__all__ = ["Descriptors"]
