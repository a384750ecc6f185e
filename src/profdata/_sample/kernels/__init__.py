"""Compiled loops over sample tables."""

from profdata._base.libraries import use_library

use_library(__name__, __file__)
