"""What a file says about itself, apart from its counts."""

from profdata._base.hints import NamedTuple
from profdata._core.releases import Releases


class Origin(NamedTuple):
    """The encoding that a model was read from."""

    encoding: str
    """raw, indexed or text; for samples text, binary, compbinary, extbinary or gcc."""
    version: int | None = None
    written_by: Releases | None = None
    read_by: Releases | None = None
    word_size: int | None = None
    byte_order: str | None = None
