"""Compiled loops over the hash tables of an indexed file."""

from profdata._base.libraries import use_library

use_library(__name__, __file__)
