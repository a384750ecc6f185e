"""Compiles the kernels. Everything else about the package is in pyproject.toml.

Each folder of kernels becomes one library for Python's stable ABI, which holds a module for each
of the folder's files. `profdata/_base/libraries.py` finds the modules in it.
"""

import hashlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

PACKAGE = Path("src/profdata")
DIRECTIVES = {
    "language_level": 3,
    "binding": False,
    "auto_pickle": False,
    "cdivision": True,
    # These give compiled functions a signature, for stubtest to compare with the stubs.
    "embedsignature": True,
    "embedsignature.format": "clinic",
}
# Under the stable ABI, Cython imports `inspect` only to learn these flags of code objects, and that
# import takes longer than a small merge. The flags have had these values since they were added.
CODE_FLAGS = {
    "CO_OPTIMIZED": 0x1,
    "CO_NEWLOCALS": 0x2,
    "CO_VARARGS": 0x4,
    "CO_VARKEYWORDS": 0x8,
    "CO_GENERATOR": 0x20,
    "CO_COROUTINE": 0x80,
    "CO_ASYNC_GENERATOR": 0x200,
}
STABLE_ABI = [
    ("Py_LIMITED_API", "0x030B0000"),
    *((name, str(value)) for name, value in CODE_FLAGS.items()),
]
# Results must not depend on the machine. Arm's compilers would fuse a multiplication with an
# addition, which rounds differently, and make `char` unsigned. MSVC does neither.
SAME_RESULTS = ["-ffp-contract=off", "-fsigned-char", "-fwrapv"]
# Debug information doubles the build time; a CFLAGS that asks for it still gets it.
QUICK_BUILD = [] if "-g" in os.environ.get("CFLAGS", "").split() else ["-g0"]
# Cython writes a constant for the docstring of each `__init__`, and never uses it.
QUIET = ["-Wno-unused-const-variable"]
# Where worker processes are not forked, each would run this file again.
TRANSLATORS = os.cpu_count() if sys.platform == "linux" and sys.version_info < (3, 14) else 0


def without_slow_imports(source: Path) -> None:
    """Take two imports out of Cython's C, which would slow every start.

    With CODE_FLAGS defined, `inspect` is never used. The function that would read the flags is left
    over, and must not draw a warning. `collections.abc` only passes on a module that Python has
    already loaded, but imports all of `collections` first.
    """
    text = source.read_bytes()
    changed = text.replace(
        b'inspect = PyImport_ImportModule("inspect")', b"inspect = PyTuple_New(0)"
    )
    changed = changed.replace(b'Module("collections.abc")', b'Module("_collections_abc")')
    reader = b"int __Pyx_init_co_variable("
    changed = changed.replace(b"static " + reader, b"static CYTHON_UNUSED " + reader)
    if changed != text:
        source.write_bytes(changed)


def dotted(path: Path) -> str:
    return ".".join(path.relative_to("src").with_suffix("").parts)


def libraries() -> list[Extension]:
    return [
        Extension(
            f"{dotted(folder)}._library",
            [each.as_posix() for each in sorted(folder.glob("*.py")) if each.stem != "__init__"],
            py_limited_api=True,
        )
        for folder in (PACKAGE / "_native", *sorted(PACKAGE.glob("*/kernels")))
    ]


def translated(kernels: list[str]) -> dict[str, str]:
    """The C file of each kernel. Only a build needs them, not a source distribution."""
    modules = cythonize(
        [Extension(dotted(Path(kernel)), [kernel]) for kernel in kernels],
        build_dir="build/cython",
        include_path=["src"],
        compiler_directives=DIRECTIVES,
        nthreads=TRANSLATORS,
    )
    c_files = {module.name: module.sources[0] for module in modules}
    return {kernel: c_files[dotted(Path(kernel))] for kernel in kernels}


class BuildLibraries(build_ext):
    """Compiles only the kernels that changed, on all cores. setuptools would redo a library."""

    def build_extensions(self) -> None:
        is_msvc = self.compiler.compiler_type == "msvc"
        self.flags = [] if is_msvc else SAME_RESULTS + QUICK_BUILD + QUIET
        command = getattr(self.compiler, "compiler_so", None)
        settings = repr((sys.version, self.plat_name, command, self.flags, STABLE_ABI))
        self.object_folder = f"build/objects/{hashlib.sha256(settings.encode()).hexdigest()[:12]}"
        if not getattr(self.compiler, "initialized", True):
            self.compiler.initialize(self.plat_name)
        c_files = translated([kernel for library in self.extensions for kernel in library.sources])
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            compiled = pool.map(self.compile_if_changed, c_files.values())
            objects = dict(zip(c_files, compiled, strict=True))
        for library in self.extensions:
            self.compiler.link_shared_object(
                [objects[source] for source in library.sources],
                self.get_ext_fullpath(library.name),
                libraries=self.get_libraries(library),
                build_temp=self.object_folder,
            )

    def get_ext_filename(self, fullname: str) -> str:
        """setuptools would name the file for this system, even in a build for another."""
        suffix = ".pyd" if self.plat_name.startswith("win") else ".abi3.so"
        return os.path.join(*fullname.split(".")) + suffix

    def compile_if_changed(self, source: str) -> str:
        [compiled] = self.compiler.object_filenames([source], output_dir=self.object_folder)
        if not os.path.exists(compiled) or os.path.getmtime(compiled) < os.path.getmtime(source):
            without_slow_imports(Path(source))
            try:
                self.compiler.compile(
                    [source], self.object_folder, macros=STABLE_ABI, extra_postargs=self.flags
                )
            except CompileError:
                # A compiler that was killed may leave an empty object, which would pass for new.
                Path(compiled).unlink(missing_ok=True)
                raise
        return compiled


setup(
    ext_modules=libraries(),
    cmdclass={"build_ext": BuildLibraries},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
