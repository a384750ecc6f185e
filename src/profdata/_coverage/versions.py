"""The versions of the coverage mapping, as CovMapVersion in LLVM's CoverageMapping.h lists them."""

from profdata._base.hints import NamedTuple


class MappingVersion(NamedTuple):
    """How one unit is laid out. Versions that only add kinds of region need no trait."""

    number: int
    """One more than a unit's header stores."""
    raw_versions: range
    """Those that a program with such a unit may write."""
    names_by_address: bool = False
    has_function_section: bool = False
    """The records lie apart from their unit, whose file names may be compressed."""
    has_compilation_dir: bool = False


MAPPING_VERSIONS = {
    version.number: version
    for version in (
        MappingVersion(1, range(1, 3), names_by_address=True),
        MappingVersion(2, range(3, 5)),
        MappingVersion(3, range(4, 6)),
        MappingVersion(4, range(5, 9), has_function_section=True),
        MappingVersion(5, range(5, 9), has_function_section=True),
        MappingVersion(6, range(6, 10), has_function_section=True, has_compilation_dir=True),
        MappingVersion(7, range(9, 1 << 32), has_function_section=True, has_compilation_dir=True),
    )
}
"""Each version of the coverage mapping, by its number."""
