"""The section table of an Extensible Binary file, as llvm-profdata lists it."""

from profdata._sample.formats import layouts
from profdata._sample.formats.sections import Section, SectionTable

_FLAG_NAMES = {
    layouts.COMPRESSED: "compressed",
    layouts.FLAT: "flat",
    layouts.PARTIAL: "partial",
    layouts.CONTEXT: "context",
    layouts.PREINLINED: "preInlined",
    layouts.FLOW_SENSITIVE: "fs-discriminator",
    layouts.FIXED_HASHES: "fixlenmd5",
    layouts.HASHED: "md5",
    layouts.UNIQUE_SUFFIXES: "uniq",
    layouts.ORDERED: "ordered",
    layouts.CHECKSUMS: "probe",
    layouts.ATTRIBUTES: "attr",
}


def section_list(table: SectionTable) -> bytes:
    """What `show --show-sec-info-only` prints."""
    lines = [
        f"{section.name} - Offset: {section.offset}, Size: {section.size}, "
        f"Flags: {{{','.join(_flag_names(section))}}}"
        for section in table.sections
    ]
    lines += [
        f"Header Size: {table.sections[0].offset if table.sections else table.header_size}",
        f"Total Sections Size: {sum(section.size for section in table.sections)}",
        f"File Size: {table.end}\n",
    ]
    return "\n".join(lines).encode()


def _flag_names(section: Section) -> list[str]:
    implied = layouts.HASHED if section.has(layouts.FIXED_HASHES) else None
    return [name for flag, name in _FLAG_NAMES.items() if section.has(flag) and flag != implied]
