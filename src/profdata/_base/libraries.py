"""Imports kernels from the native library of their folder.

setup.py links all the kernels of a folder into one library. Python expects a file for each
compiled module, so it has to be told where these are.
"""

import os
import sys

# `importlib.machinery` has the same names, but also imports `warnings`.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import ExtensionFileLoader

_LIBRARY_FILE = "_library.pyd" if os.name == "nt" else "_library.abi3.so"


class _KernelFinder:
    def __init__(self) -> None:
        self.libraries: dict[str, str] = {}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        library = self.libraries.get(name.rpartition(".")[0])
        if library is None:
            return None
        return ModuleSpec(name, ExtensionFileLoader(name, library), origin=library)


KERNEL_FINDER = _KernelFinder()
"""It must be asked first, since a kernel's source lies where Python would find it."""
sys.meta_path.insert(0, KERNEL_FINDER)


def use_library(package: str, package_file: str) -> None:
    """From now on, import each module of `package` from the library beside its `__init__.py`."""
    KERNEL_FINDER.libraries[package] = os.path.join(os.path.dirname(package_file), _LIBRARY_FILE)
