"""Messages are written for the command line. This rewords them for a caller in Python."""

from __future__ import annotations

import re

from profdata._base.diagnostics import Diagnostic, amended

# For each flag that has a counterpart, that argument. `{}` stands for the flag's value.
_ARGUMENTS = {
    "allow-loss": "allow_loss=True",
    "binary-file": "binary_files=[...]",
    "compress-all-sections": "compress=True",
    "convert-sample-profile-layout": "{}()",
    "cs": "context_sensitive=True",
    "debug-info": "debug_info=[...]",
    "demangle": "demangle=True",
    "drop-labels": "with_labels({{KEY: None}})",
    "drop-profile-symbol-list": "symbols=[]",
    "exclude": "exclude=[...]",
    "extbinary": 'encoding="extbinary"',
    "failure-mode": 'failure_mode="{}"',
    "for-compiler": "for_compiler=...",
    "format": 'format="{}"',
    "fs-discriminator-pass": "as_of_pass()",
    "gen-partial-profile": "partial=True",
    "indexed-version": "indexed_version={}",
    "label": "with_labels({{...}})",
    "llvm": "llvm={}",
    "map-path": "map_path",
    "names-from": "with_names()",
    "normalize": "normalize=True",
    "omit": "omit",
    "output-size-limit": "size_limit={}",
    "prof-sym-list": "symbols=[...]",
    "memprof-full-schema": "memprof_full_schema=True",
    "profiled-binary": "profiled_binaries=[...]",
    "require-same": "require_same=[...]",
    "root": "root",
    "select": "select={{...}}",
    "sources": "sources",
    "split-layout": "split_layout=True",
    "text": 'encoding="text"',
    "use-md5": "use_md5=True",
}
# A flag, with a value after `=`, or after a space if that is a number or a placeholder.
_FLAG = re.compile(r"(?<![^\s(])--?([a-z][a-z0-9-]*)(?:=([\w.]*\w)| (\d+(?:\.\d+)?|[A-Z=]{3,}\b))?")
# A whole command line in quotes is for a shell, and stays as it is.
_COMMAND = re.compile(r"('profdata [^']*')")


def in_python_terms(diagnostic: Diagnostic) -> Diagnostic:
    """The diagnostic with the flags in its message and hint replaced by arguments."""
    hint = diagnostic.hint and _reworded(diagnostic.hint)
    return amended(diagnostic, message=_reworded(diagnostic.message), hint=hint)


def _reworded(text: str) -> str:
    parts = _COMMAND.split(text)
    parts[::2] = (_FLAG.sub(_argument, part) for part in parts[::2])
    return "".join(parts)


def _argument(flag: re.Match[str]) -> str:
    argument = _ARGUMENTS.get(flag[1])
    return flag[0] if argument is None else argument.format(flag[2] or flag[3] or "...")
