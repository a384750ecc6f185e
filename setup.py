"""Compiles the kernels. Everything else about the package is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

DIRECTIVES = {
    "language_level": 3,
    "binding": False,
    "auto_pickle": False,
    "cdivision": True,
}
# Debug information doubles the build time; a CFLAGS that asks for it still gets it.
QUICK_BUILD = [] if os.name == "nt" or "-g" in os.environ.get("CFLAGS", "").split() else ["-g0"]
# Where worker processes are not forked, each would run this file again.
TRANSLATORS = os.cpu_count() if sys.platform == "linux" and sys.version_info < (3, 14) else 0

kernels = [
    Extension(
        ".".join(source.relative_to("src").with_suffix("").parts),
        [source.as_posix()],
        extra_compile_args=QUICK_BUILD,
    )
    for folder in ("_native", "*/kernels")
    for source in sorted(Path("src/profdata").glob(f"{folder}/*.py"))
    if source.stem != "__init__"
]

setup(
    ext_modules=cythonize(
        kernels,
        build_dir="build/cython",
        include_path=["src"],
        compiler_directives=DIRECTIVES,
        nthreads=TRANSLATORS,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
