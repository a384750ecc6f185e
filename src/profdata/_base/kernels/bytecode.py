"""Imports the package's own modules faster than Python does, for the command only.

A plain merge imports over a hundred small modules. For each, Python takes locks, asks several
finders, lists folders and works out paths, which in all takes a fifth of a small merge's time.
This goes straight to the `.pyc` file. Like Python, it takes one only if its source has not changed
since, and it leaves every other case to Python.
"""

import _imp
import builtins
import marshal
import os
import sys

# `importlib` has the same names, but also imports `warnings` and `contextlib`.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
from _thread import RLock

import cython
from cython.cimports.cpython.module import PyModule_NewObject
from cython.cimports.profdata._base.kernels.bytecode import profdata_read_start
from cython.cimports.profdata._base.kernels.file_status import FileStatus, profdata_stat

from profdata._base.libraries import KERNEL_FINDER

SEPARATOR = cython.declare(str, os.sep)
ROOT = cython.declare(str, os.path.dirname(sys.modules["profdata"].__path__[0]) + SEPARATOR)
# The C library of Windows finds this only if it is ASCII. Otherwise Python does the importing.
ENCODED_ROOT = cython.declare(bytes, os.fsencode(ROOT))
SUFFIX = cython.declare(str, f".{sys.implementation.cache_tag}.pyc")
# PEP 552: the magic number, flags, and then the source's time and size in four bytes each.
MAGIC = cython.declare(bytes, MAGIC_NUMBER + bytes(4))
HEADER_SIZE = cython.declare(cython.int, 16)

usual_import = cython.declare(object, builtins.__import__)
modules = cython.declare(dict, sys.modules)
whole_modules = cython.declare(dict, {})
# What `from NAME import ...` gives at once: the modules, other than packages, that were asked for.
answers = cython.declare(dict, {})
# One lock serves all our modules, since no two of them import each other in a circle.
loading = cython.declare(object, RLock())
# The latest `.pyc` file. Only the thread that has the lock uses it.
content = cython.declare(cython.char[65536])


def load_directly() -> None:
    """From now on, every `import` statement of the process comes here first."""
    builtins.__import__ = _import


def _import(
    name: object,
    globals: object = None,
    locals: object = None,
    fromlist: object = (),
    level: cython.int = 0,
) -> object:
    """The arguments and the result are those of `__import__`."""
    if level or type(name) is not str:
        return usual_import(name, globals, locals, fromlist, level)
    if fromlist and name in answers:
        return answers[name]
    if name == "__future__":
        return answers.setdefault(name, usual_import(name))
    if not cython.cast(str, name).startswith("profdata._"):
        return usual_import(name, globals, locals, fromlist, level)
    module = whole_modules.get(name) or loaded(name)
    if not fromlist:
        return modules["profdata"]
    members: dict = module.__dict__
    if "__path__" in members:
        for member in fromlist:
            if member not in members:
                loaded(f"{name}.{member}")
    else:
        answers[name] = module
    return module


@cython.cfunc
def loaded(name: str) -> object:
    with loading:
        if name not in modules:
            parent, _, member = name.rpartition(".")
            package = modules.get(parent) or loaded(parent)
            is_kernel = parent in KERNEL_FINDER.libraries
            module = kernel(name) if is_kernel else python_module(name, parent, member)
            if module is None:
                usual_import(name)
            else:
                setattr(package, member, module)
        return whole_modules.setdefault(name, modules[name])


@cython.cfunc
def kernel(name: str) -> object:
    spec = KERNEL_FINDER.find_spec(name, None)
    module = _imp.create_dynamic(spec)
    module.__spec__ = spec
    _imp.exec_dynamic(module)
    return modules.setdefault(name, module)


@cython.cfunc
def python_module(name: str, parent: str, member: str) -> object:
    """The module after its code has run, or None if that code is not compiled."""
    folder: str = parent.replace(".", SEPARATOR) + SEPARATOR
    code = current_code(folder, member)
    is_package: cython.bint = code is None
    if is_package:
        folder, member = folder + member + SEPARATOR, "__init__"
        code = current_code(folder, member)
    if code is None:
        return None
    path: str = f"{ROOT}{folder}{member}.py"
    # It may have been compiled under another path.
    _imp._fix_co_filename(code, path)
    module = PyModule_NewObject(name)
    members: dict = module.__dict__
    members["__file__"] = path
    members["__loader__"] = loader = SourceFileLoader(name, path)
    members["__spec__"] = spec = ModuleSpec(name, loader, origin=path)
    members["__package__"] = name if is_package else parent
    if is_package:
        members["__path__"] = spec.submodule_search_locations = [ROOT + folder[:-1]]
    modules[name] = module
    try:
        builtins.exec(code, members)
    except BaseException:
        del modules[name]
        raise
    return module


@cython.cfunc
def current_code(folder: str, stem: str) -> object:
    """None unless the source file exists, and has been compiled as it is now."""
    source = cython.declare(FileStatus)
    path: bytes = ENCODED_ROOT + f"{folder}{stem}.py".encode()
    if profdata_stat(path, cython.address(source)):
        return None
    path = ENCODED_ROOT + f"{folder}__pycache__{SEPARATOR}{stem}{SUFFIX}".encode()
    name: cython.p_const_char = path
    # Other threads get a turn between two modules, as with Python's own import.
    with cython.nogil:
        size: cython.int = profdata_read_start(name, content, cython.sizeof(content))
    if not HEADER_SIZE < size < cython.cast(cython.int, cython.sizeof(content)):
        return None
    stamp = cython.cast(cython.uint, source.st_mtime) | source.st_size << 32
    if content[:HEADER_SIZE] != MAGIC + int.to_bytes(stamp, 8, "little"):
        return None
    return marshal.loads(content[HEADER_SIZE:size])
