"""Compiled code that shortens the start of the program."""

from profdata._base.libraries import use_library

use_library(__name__, __file__)
