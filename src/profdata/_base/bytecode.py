"""Loads the package's `.pyc` files faster than Python's own finders do, for the command only.

A plain merge imports over a hundred small modules. For each, Python asks several finders, lists
folders and works out paths, which in all takes a fifth of a small merge's time. This finder goes
straight to the file. Like Python, it takes a `.pyc` only if its source has not changed since, and
it leaves every other case to Python.
"""

from __future__ import annotations

import _imp
import marshal
import os
import sys

# `importlib` has the same names, but also imports `warnings` and `contextlib`.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

from profdata._base.hints import TYPE_CHECKING
from profdata._base.libraries import KERNEL_FINDER

if TYPE_CHECKING:
    from types import ModuleType

_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_SUFFIX = f".{sys.implementation.cache_tag}.pyc"
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_LARGEST = 64 << 10
# PEP 552: the magic number, flags, and then the source's time and size in four bytes each.
_MAGIC = MAGIC_NUMBER + bytes(4)
_HEADER_SIZE = 16


class _Loader(SourceFileLoader):
    """Runs the code that the finder has read. For anything else it is the usual loader."""

    compiled = b""

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = self.path
        compiled, self.compiled = self.compiled, b""
        code = marshal.loads(compiled[_HEADER_SIZE:])
        # It may have been compiled under another path.
        _imp._fix_co_filename(code, self.path)  # type: ignore[attr-defined]
        exec(code, vars(module))


class _Finder:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not name.startswith("profdata._"):
            return None
        stem = _ROOT + name.replace(".", os.sep)
        folder, _, last = stem.rpartition(os.sep)
        loader = _current(name, folder, last) or _current(name, stem, "__init__")
        if loader is None:
            return None
        spec = ModuleSpec(name, loader, origin=loader.path)
        if loader.path.endswith("__init__.py"):
            spec.submodule_search_locations = [stem]
        return spec


def _current(name: str, folder: str, stem: str) -> _Loader | None:
    """None unless the source file exists, and has been compiled as it is now."""
    path = f"{folder}{os.sep}{stem}.py"
    try:
        source = os.stat(path)
        descriptor = os.open(f"{folder}{os.sep}__pycache__{os.sep}{stem}{_SUFFIX}", _READING)
    except OSError:
        return None
    try:
        compiled = os.read(descriptor, _LARGEST)
    finally:
        os.close(descriptor)
    stamp = int(source.st_mtime) % 2**32 | source.st_size % 2**32 << 32
    if len(compiled) == _LARGEST or not compiled.startswith(_MAGIC + stamp.to_bytes(8, "little")):
        return None
    loader = _Loader(name, path)
    loader.compiled = compiled
    return loader


def load_directly() -> None:
    """Use this finder from now on. The finder of kernels stays ahead of it."""
    sys.meta_path.insert(sys.meta_path.index(KERNEL_FINDER) + 1, _Finder())
