"""Where each sample encoding keeps labels, as docs/labels.md specifies."""

from profdata._core.family import LabelPlace
from profdata._labels.places import Comments, SpareName, trailer_after, whole_trailer
from profdata._sample.formats.extent import content_end, name_table_span


def label_place(content: memoryview, encoding: str) -> LabelPlace | None:
    """Where the file keeps labels. Binary of LLVM 3.7 and Compact Binary of 7 have no place."""
    if encoding == "text":
        return Comments(content)
    if encoding == "binary":
        table = name_table_span(content)
        return SpareName(content, table) if table else None
    if trailer := whole_trailer(content):
        return trailer
    end = content_end(content, encoding)
    return None if end is None else trailer_after(content, end)
