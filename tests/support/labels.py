"""One small profile in each place that labels can go, and blocks built from the specification."""

import io
import zlib

import profdata
from support import DATA

LABELLED = DATA / "labels"
INSTR = DATA / "instr" / "text" / "ir.proftext"
SAMPLE = DATA / "sample" / "sources" / "nested.proftext"

# By the name of the fixture: its source, and the options that write it.
PLACEMENTS = {
    "instr.profdata": (INSTR, {"llvm": 14}),
    "instr.proftext": (INSTR, {"encoding": "text"}),
    "sample.proftext": (SAMPLE, {"encoding": "text"}),
    "sample.binary": (SAMPLE, {"encoding": "binary"}),
    "sample.extbinary": (SAMPLE, {"encoding": "extbinary"}),
    "sample.compbinary": (SAMPLE, {"encoding": "compbinary", "llvm": 14}),
    "sample.gcc": (SAMPLE, {"encoding": "gcc"}),
}
FIXTURE_LABELS = {
    "commit": ("0123abc",),
    "compiler": ("1.10",),
    "note": ("Zoë's run @ 東京 🚀\n# profdata labels end\n</profdata-labels>",),
    "tuned": ("no",),
    "workload": ("index", "search"),
}


def ignore(warning):
    pass


def content_of(profile, **options):
    file = io.BytesIO()
    profdata.write(profile, file, **{"on_warning": ignore, **options})
    return file.getvalue()


def written(placement, labels=None):
    source, options = PLACEMENTS[placement]
    return content_of(profdata.read(source).with_labels(labels or {}), **options)


def block(document):
    footer = b"%08x%08x" % (zlib.crc32(document), len(document))
    return b"<profdata-labels>" + document + footer + b"</profdata-labels>"


def read_with_codes(source):
    warnings = []
    profile = profdata.read(source, on_warning=warnings.append)
    return profile, [warning.code for warning in warnings]
