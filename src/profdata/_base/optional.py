"""The one door to libraries that an extra installs."""

import importlib
from types import ModuleType

from profdata._base.diagnostics import error


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as cause:
        raise error(
            "missing-extra",
            f"{purpose} needs the package '{module}'",
            hint=f"install profdata with its '{extra}' extra: pip install '.[{extra}]' in a clone",
        ) from cause
