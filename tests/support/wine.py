"""Lets a test under Wine ask a Linux program, such as the real llvm-profdata.

Wine starts such a program, but can neither wait for it nor give it pipes. So a shell puts the
program's outputs and its status into files.
"""

import ctypes
import os
import re
import shlex
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

_WINDOWS_PATH = re.compile(r"\b[A-Z]:[\\/].*")


def linux_path(path):
    translate = ctypes.cdll.kernel32.wine_get_unix_file_name
    translate.restype = ctypes.c_char_p
    return translate(os.path.abspath(path)).decode()


def run_on_linux(words, *, input, cwd, timeout):
    """As `subprocess.run`. Paths are translated in the words, and back in what is printed."""
    paths = {path: linux_path(path) for word in words for path in _WINDOWS_PATH.findall(word)}
    command = shlex.join(_WINDOWS_PATH.sub(lambda path: paths[path[0]], word) for word in words)
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in").write_bytes(input)
        (folder / "script").write_bytes(
            f"cd {shlex.quote(linux_path(folder))}; exec 2>/dev/null\n"
            f"(cd {shlex.quote(linux_path(cwd or '.'))} && exec {command}) <in >out 2>err\n"
            "echo $? >status; : >done\n".encode(errors="surrogateescape")
        )
        os.spawnl(os.P_NOWAIT, r"Z:\bin\sh", "sh", f'"{linux_path(folder / "script")}"')
        deadline = time.monotonic() + timeout
        while not (folder / "done").exists():
            assert time.monotonic() < deadline, f"gave up waiting for {command}"
            time.sleep(0.01)
        status, out, err = ((folder / file).read_bytes() for file in ("status", "out", "err"))
    for path in sorted(paths, key=len, reverse=True):
        out, err = (text.replace(paths[path].encode(), path.encode()) for text in (out, err))
    return subprocess.CompletedProcess(words, int(status), out, err)
