# The public module wraps this one, and adds only enums.
from signal import *  # noqa: F403
