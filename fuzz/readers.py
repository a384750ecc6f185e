"""The readers, and the fixtures that seed each. Run, it prints their names."""

from profdata._base.diagnostics import ProfileError
from profdata._pipeline.decode import recognise
from support import DATA

LARGEST_SEED = 8192


def reader_of(content):
    try:
        return "-".join(recognise(memoryview(content))[:2]) if content else None
    except ProfileError:
        return None


def seeds():
    by_reader = {}
    for path in sorted(DATA.rglob("*")):
        is_profile = path.suffix not in (".c", ".cpp", ".rs", ".md", ".tsv", ".txt")
        if path.is_file() and is_profile and path.stat().st_size <= LARGEST_SEED:
            content = path.read_bytes()
            if reader := reader_of(content):
                by_reader.setdefault(reader, []).append(content)
    return by_reader


if __name__ == "__main__":
    print(*sorted(seeds()), "memory-section", "objects", "dwarf", "mappings")
