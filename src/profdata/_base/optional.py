"""The one door to libraries that an extra installs, or that are too slow to import at every start.

Write `optional.json.dumps(...)`: the module is imported when that line first runs.
"""

from importlib import import_module
from types import ModuleType

from profdata._base.diagnostics import error
from profdata._base.hints import TYPE_CHECKING

__all__ = [
    "difflib",
    "import_extra",
    "json",
    "pycxxfilt",
    "re",
    "shlex",
    "subprocess",
    "textwrap",
    "tqdm",
    "yaml",
]

if TYPE_CHECKING:
    import difflib
    import json
    import re
    import shlex
    import subprocess
    import textwrap

    import pycxxfilt
    import tqdm
    import yaml
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(name)
        return globals().setdefault(name, import_module(name))


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """The module, or an error that says which extra to install."""
    try:
        return import_module(module)
    except ImportError as cause:
        raise error(
            "missing-extra",
            f"{purpose} needs the package '{module}'",
            hint=f"install profdata with its '{extra}' extra: pip install '.[{extra}]' in a clone",
        ) from cause
