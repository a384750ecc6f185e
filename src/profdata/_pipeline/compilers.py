"""Asks a compiler which LLVM release it is built on."""

from __future__ import annotations

import re
import subprocess

from profdata._base.diagnostics import ProfileError, error
from profdata._core.releases import Release, parse_release

_PATIENCE_SECONDS = 60
# `rustc --version --verbose` has a line for its LLVM. Clang's own version is that of its LLVM.
_VERSION = re.compile(r"(?:^LLVM version: |\bclang version )(\d+\.\d+)", re.MULTILINE)


def release_of(compiler: str) -> Release:
    """The LLVM release of a clang or rustc, given by its path or by its name on `PATH`."""
    said = _answer(compiler, "--version")
    if said.startswith("rustc "):
        said = _answer(compiler, "--version", "--verbose")
    if said.startswith("Apple "):
        raise _unknown(compiler, "Apple's clang has version numbers that are not LLVM's")
    found = _VERSION.search(said)
    if not found:
        first_line = said.strip().partition("\n")[0][:100]
        raise _unknown(compiler, f"this is neither clang nor rustc: it says '{first_line}'")
    try:
        return parse_release(found[1])
    except ValueError as cause:
        raise _unknown(compiler, str(cause)) from None


def _answer(compiler: str, *options: str) -> str:
    try:
        done = subprocess.run(
            [compiler, *options],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
    except OSError as cause:
        raise _unknown(compiler, f"it cannot be run: {cause.strerror}") from None
    except subprocess.TimeoutExpired:
        raise _unknown(compiler, f"it gave no version in {_PATIENCE_SECONDS} s") from None
    if done.returncode:
        complaint = done.stderr.strip().partition("\n")[0][:200]
        raise _unknown(compiler, f"--version failed with status {done.returncode}: {complaint}")
    return done.stdout


def _unknown(compiler: str, cause: str) -> ProfileError:
    message = f"cannot tell the compiler's LLVM release: {cause}"
    return error("unknown-compiler", message, file=compiler, hint="name the release with --llvm")
