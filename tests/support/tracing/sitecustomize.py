"""With this folder on PYTHONPATH, the command notes which of its lines ran. See line_coverage.py.

coverage.py can follow subprocesses itself, but starting it takes several times as long as most
commands run, and it imports the modules that the command is tested to do without.
"""

import marshal
import os
import sys
import threading

_PACKAGE = os.environ["LINE_COVERAGE_PACKAGE"]
_lines = set()
_exit = os._exit


def _note_line(frame, event, argument):
    _lines.add((frame.f_code.co_filename, frame.f_lineno))
    return _note_line


def _note_call(frame, event, argument):
    return _note_line if frame.f_code.co_filename.startswith(_PACKAGE) else None


def _save_and_exit(status):
    path = os.path.join(os.environ["LINE_COVERAGE_FOLDER"], os.urandom(8).hex())
    try:
        with open(path, "wb") as file:
            marshal.dump(_lines.copy(), file)
        os.rename(path, f"{path}.lines")
    finally:
        # Some tests limit the size of files, and their lines are lost.
        _exit(status)


if {"profdata", "llvm-profdata", "llvm-cov"} & set(map(os.path.basename, sys.orig_argv[1:3])):
    os._exit = _save_and_exit
    threading.settrace(_note_call)
    sys.settrace(_note_call)
