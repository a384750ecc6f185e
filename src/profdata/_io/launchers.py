"""Writes small programs that start profdata under the names of LLVM's tools.

They are what pip writes for a package's commands: a script, or on Windows an `.exe`. A symbolic
link would need privileges there, and most clients cannot start a `.bat` file.
"""

import os

from distlib.scripts import ScriptMaker

from profdata._base.diagnostics import error
from profdata._io.names import WINDOWS, file_error
from profdata._io.streams import first_bytes

_TOOLS = ("llvm-profdata", "llvm-cov")
# Launchers outlive an upgrade, so they must not name a private module.
_ENTRY_POINT = "profdata.__main__:run"
# A launcher is smaller than this, and holds the line that imports profdata as plain text.
_LARGEST_LAUNCHER = 1 << 20


def write_launchers(folder: str, *, replace: bool) -> list[str]:
    """The launchers' paths. Another program of such a name is an error, unless `replace` is set."""
    paths = [os.path.join(folder, f"{tool}.exe" if WINDOWS else tool) for tool in _TOOLS]
    for path in paths:
        if os.path.exists(path) and not replace and not _starts_profdata(path):
            hint = "choose another folder, or replace it with --force"
            raise error("io-error", "another program has this name", file=path, hint=hint)
    maker = ScriptMaker(None, folder)
    maker.variants = {""}
    try:
        os.makedirs(folder, exist_ok=True)
        for tool, path in zip(_TOOLS, paths, strict=True):
            # Writing through a link would change the program that it leads to.
            if os.path.lexists(path):
                os.unlink(path)
            maker.make(f"{tool} = {_ENTRY_POINT}")
    except OSError as cause:
        raise file_error(cause, cause.filename or folder) from None
    return paths


def _starts_profdata(path: str) -> bool:
    return b"from profdata." in first_bytes(path, _LARGEST_LAUNCHER)
