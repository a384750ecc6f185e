"""Imports the package's own modules faster than Python does, for the command only.

A plain merge imports over a hundred small modules. For each, Python takes locks, asks several
finders, lists folders and works out paths, which in all takes a fifth of a small merge's time.
This goes straight to the `.pyc` file. Like Python, it takes one only if its source has not changed
since, and it leaves every other case to Python.
"""

from __future__ import annotations

import _imp
import builtins
import marshal
import os
import sys

# `importlib` has the same names, but also imports `warnings` and `contextlib`.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
from _thread import RLock

from profdata._base.hints import TYPE_CHECKING, Any, Sequence
from profdata._base.libraries import KERNEL_FINDER

if TYPE_CHECKING:
    from types import CodeType, ModuleType
else:
    ModuleType = type(sys)

_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_SUFFIX = f".{sys.implementation.cache_tag}.pyc"
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_LARGEST = 64 << 10
# PEP 552: the magic number, flags, and then the source's time and size in four bytes each.
_MAGIC = MAGIC_NUMBER + bytes(4)
_HEADER_SIZE = 16

_usual_import = builtins.__import__
_whole_modules: dict[str, ModuleType] = {}
# What `from NAME import ...` gives at once: the modules, other than packages, that were asked for.
_answers: dict[str, ModuleType] = {"__future__": sys.modules["__future__"]}
# One lock serves all our modules, since no two of them import each other in a circle.
_loading = RLock()


def load_directly() -> None:
    """From now on, every `import` statement of the process comes here first."""
    builtins.__import__ = _import


def _import(
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> ModuleType:
    """The arguments and the result are those of `__import__`."""
    if name in _answers and fromlist and not level:
        return _answers[name]
    if level or not name.startswith("profdata._"):
        return _usual_import(name, globals, locals, fromlist, level)
    module = _whole_modules.get(name) or _module(name)
    if not fromlist:
        return sys.modules["profdata"]
    if "__path__" in module.__dict__:
        for member in fromlist:
            if member not in module.__dict__:
                _module(f"{name}.{member}")
    else:
        _answers[name] = module
    return module


def _module(name: str) -> ModuleType:
    with _loading:
        if name not in sys.modules:
            parent, _, member = name.rpartition(".")
            package = sys.modules.get(parent) or _module(parent)
            if module := _kernel(name) or _python_module(name):
                setattr(package, member, module)
            else:
                _usual_import(name)
        return _whole_modules.setdefault(name, sys.modules[name])


def _kernel(name: str) -> ModuleType | None:
    spec = KERNEL_FINDER.find_spec(name, None)
    if spec is None:
        return None
    module = _imp.create_dynamic(spec)
    module.__spec__ = spec
    _imp.exec_dynamic(module)
    return sys.modules.setdefault(name, module)


def _python_module(name: str) -> ModuleType | None:
    """The module after its code has run, or None if that code is not compiled."""
    stem = _ROOT + name.replace(".", os.sep)
    folder, _, member = stem.rpartition(os.sep)
    code = _current_code(folder, member) or _current_code(stem, "__init__")
    if code is None:
        return None
    module = ModuleType(name)
    module.__file__ = path = code.co_filename
    module.__spec__ = spec = ModuleSpec(name, SourceFileLoader(name, path), origin=path)
    if path.endswith("__init__.py"):
        module.__path__ = spec.submodule_search_locations = [stem]
    module.__loader__, module.__package__ = spec.loader, spec.parent
    sys.modules[name] = module
    try:
        exec(code, module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _current_code(folder: str, stem: str) -> CodeType | None:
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
    code: CodeType = marshal.loads(compiled[_HEADER_SIZE:])
    # It may have been compiled under another path.
    _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
    return code
