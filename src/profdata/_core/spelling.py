"""What the reports that rewrite names have in common."""

from profdata._base.hints import Callable

Respell = Callable[[bytes], bytes] | None
"""What to print for a name, such as its demangled form."""

NOT_PLAIN_ASCII = bytes((*range(0x20), *range(0x7F, 0x100)))
"""Every byte that is not printable ASCII."""
