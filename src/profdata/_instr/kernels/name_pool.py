"""The former home of `JoinedNames`, until correlation imports it from `raw_names`."""

from profdata._instr.kernels.raw_names import JoinedNames

__all__ = ["JoinedNames"]
