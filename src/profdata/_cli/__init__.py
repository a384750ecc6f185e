"""The command line: LLVM's syntax and wording in front of the API."""

from profdata._base.bytecode import load_directly

load_directly()
