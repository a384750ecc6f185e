"""Compiled loops over instrumentation records."""

from profdata._base.libraries import use_library

use_library(__name__, __file__)
