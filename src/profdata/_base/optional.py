"""Imports the libraries that an extra installs, or that are too slow to import at every start.

Write `optional.json.dumps(...)`: the module is imported when that line first runs.
"""

from __future__ import annotations

import sys

from profdata._base.diagnostics import error
from profdata._base.hints import TYPE_CHECKING, TypeVar

__all__ = [
    "array",
    "bz2",
    "ctypes",
    "deflate",
    "difflib",
    "fnmatch",
    "glob",
    "gzip",
    "hashlib",
    "html",
    "http_client",
    "import_extra",
    "json",
    "later",
    "lzma",
    "pattern",
    "re",
    "selectors",
    "shlex",
    "subprocess",
    "tempfile",
    "textwrap",
    "tomllib",
    "tqdm",
    "unicodedata",
    "unidiff",
    "urllib_error",
    "urllib_parse",
    "urllib_request",
    "yaml",
    "zlib",
    "zstd",
]
_Text = TypeVar("_Text", str, bytes)
_FULL_NAMES = {
    "http_client": "http.client",
    "urllib_error": "urllib.error",
    "urllib_parse": "urllib.parse",
    "urllib_request": "urllib.request",
    # Python has this module from 3.14 on, so no later release has to wait for a wheel of it.
    "zstd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}

if TYPE_CHECKING:
    import array
    import bz2
    import ctypes
    import difflib
    import fnmatch
    import glob
    import gzip
    import hashlib
    import html
    import http.client as http_client
    import json
    import lzma
    import re
    import selectors
    import shlex
    import subprocess
    import tempfile
    import textwrap
    import tomllib
    import unicodedata
    import urllib.error as urllib_error
    import urllib.parse as urllib_parse
    import urllib.request as urllib_request
    import zlib
    from types import ModuleType

    import deflate
    import tqdm
    import unidiff
    import yaml

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
else:
    ModuleType = type(sys)

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(name)
        return globals().setdefault(name, _imported(_FULL_NAMES.get(name, name)))


def _imported(module: str) -> ModuleType:
    """As `importlib.import_module`, whose own import would slow every start."""
    __import__(module)
    return sys.modules[module]


def later(name: str) -> ModuleType:
    """A stand-in for one of our own modules, which is imported when it is first used.

    A plain merge needs none of these modules, and importing them would slow a small one.
    Beside the call, import the module for the type checker, so that it and import-linter see it.
    """
    stand_in = ModuleType(name)
    vars(stand_in)["__getattr__"] = lambda attribute: getattr(_imported(name), attribute)
    return stand_in


class _LaterPattern:
    def __init__(self, expression: str | bytes) -> None:
        self._expression = expression

    def __getattr__(self, method: str) -> object:
        compiled = _imported("re").compile(self._expression)
        return vars(self).setdefault(method, getattr(compiled, method))


def pattern(expression: _Text) -> re.Pattern[_Text]:
    """As `re.compile`, but nothing is imported or compiled until the pattern is first used."""
    return _LaterPattern(expression)  # type: ignore[return-value]


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """The module, or an error that says which extra to install."""
    try:
        return _imported(module)
    except ImportError as cause:
        raise error(
            "missing-extra",
            f"{purpose} needs the package '{module}'",
            hint=f"install profdata with its '{extra}' extra: pip install '.[{extra}]' in a clone",
        ) from cause
