"""Compiled building blocks that know no family: cursor, buffer, column, names, sorts."""

from profdata._base.libraries import use_library

use_library(__name__, __file__)
