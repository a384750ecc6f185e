"""Compiled loops over debug information."""

from profdata._base.libraries import use_library

use_library(__name__, __file__)
