"""Compiled loops over the stacks, blocks and records of memory profiles."""

from profdata._base.libraries import use_library

use_library(__name__, __file__)
