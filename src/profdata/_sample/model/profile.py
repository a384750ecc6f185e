"""A sample profile: its rows, and what is true of all of them."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import TYPE_CHECKING, Iterable, NamedTuple, Sequence
from profdata._core.origin import Origin
from profdata._core.releases import NEWEST_RELEASE, Release, Releases
from profdata._core.summary import Summary, cutoffs_for, percentiles
from profdata._labels.model import Labels
from profdata._native.column import Column
from profdata._native.histogram import histogram
from profdata._sample.kernels.queries import line_counts, same_samples
from profdata._sample.kernels.table import SampleTable

if TYPE_CHECKING:
    from profdata._sample.kernels import builder
else:
    builder = optional.later("profdata._sample.kernels.builder")

SHOULD_BE_INLINED = 2
"""`ContextShouldBeInlined`, a bit of a record's attributes in LLVM's SampleProf.h."""
DUPLICATED_INTO_BASE = 4
"""`ContextDuplicatedIntoBase`: the inlinee's counts are also in the function of its name."""

# What `SampleProfileSummaryBuilder::addRecord` counts has changed twice.
_SUMMARY_COUNTS_INLINEES = Releases(9)
_SUMMARY_SKIPS_DUPLICATES = Releases(15)


class SampleModel(NamedTuple):
    """One sample profile in memory: a table of its records, and the marks of the whole."""

    table: SampleTable
    probes: bool = False
    """Locations are pseudo-probes, and records have checksums."""
    contexts: bool = False
    """Each function is a calling context, even one without callers."""
    flow_sensitive: bool = False
    preinlined: bool = False
    """An input had this mark. The output also gets it if any record should be inlined."""
    partial: bool = False
    unique_suffixes: bool = False
    """The compiler must keep `.__uniq.` suffixes. Only hashed names need this to say so."""
    symbols: tuple[bytes, ...] = ()
    """The functions in the binary, sampled or not; sorted and distinct."""
    labels: Labels = {}
    origin: Origin | None = None
    stored_summary: Summary | None = None
    """What the file says, which `show` prints. Writers never use it."""
    oldest_input: Releases | None = None
    """After a merge, the releases that can have written its oldest input."""
    summary_by_context: bool = False
    """A summary counts each context apart, where by default it adds up a function's contexts."""

    @property
    def writers(self) -> Releases | None:
        """The releases that can have written its file, or the oldest of its inputs."""
        return self.oldest_input or (self.origin and self.origin.written_by)

    @property
    def family(self) -> str:
        return "sample"

    @property
    def kind_names(self) -> tuple[str, ...]:
        kinds = {
            "probes": self.probes,
            "contexts": self.contexts,
            "flow-sensitive": self.flow_sensitive,
            "preinlined": self.preinlined,
            "partial": self.partial,
            "hashed-names": self.hashed,
        }
        return tuple(name for name, applies in kinds.items() if applies)

    @property
    def function_count(self) -> int:
        return len(self.table)

    @property
    def binary_ids(self) -> tuple[bytes, ...]:
        return ()

    @property
    def traits(self) -> tuple[tuple[str, bool], ...]:
        """What profiles must agree on to be added."""
        return ("probes", self.probes), ("calling contexts", self.contexts)

    def with_labels(self, labels: Labels) -> SampleModel:
        return self._replace(labels=labels)

    @property
    def hashed(self) -> bool:
        """Whether it has only the hashes of its names."""
        return self.table.hashed

    def title(self, function: int) -> bytes:
        """A function's name or bracketed context, as the text encoding spells it."""
        title = self.table.title(function)
        return b"[%b]" % title if self.contexts else title

    def with_table(self, table: SampleTable) -> SampleModel:
        """The profile with other records, and so without the summary that its file stored."""
        return self._replace(table=table, stored_summary=None)

    def select(self, functions: Iterable[int]) -> SampleModel:
        """Only the top-level functions with these indexes. No rows are copied."""
        rows = Column(self.table.functions[index] for index in sorted(set(functions)))
        return self.with_table(self.table.with_functions(rows))

    def same_content(self, other: SampleModel) -> bool:
        """Equality, whatever the encodings that the two came from."""
        return self._traits() == other._traits() and same_samples(self.table, other.table)

    def _traits(self) -> tuple[object, ...]:
        # Names show for themselves whether they have suffixes.
        suffixes = self.hashed and self.unique_suffixes
        kind = (self.probes, self.contexts, self.flow_sensitive, self.partial, suffixes)
        return *kind, self.symbols, dict(self.labels)


def summarise(
    model: SampleModel, release: Release | None = None, cutoffs: Sequence[int] | None = None
) -> Summary:
    """The summary as `release` computes it, by default the newest."""
    table = model.table
    if model.contexts and not model.summary_by_context:
        by_leaf = builder.SampleBuilder(table.names, table.hashed)
        by_leaf.add_table(table, by_leaf=True)
        table = by_leaf.finish()
    rules = release or NEWEST_RELEASE
    skipped = DUPLICATED_INTO_BASE if _SUMMARY_SKIPS_DUPLICATES.include(rules) else 0
    counts, total, max_head = line_counts(table, _SUMMARY_COUNTS_INLINEES.include(rules), skipped)
    distinct, occurrences = histogram(counts)
    return Summary(
        functions=len(table),
        counters=len(counts),
        total=total,
        max_count=distinct[0] if len(distinct) else 0,
        max_function_count=max_head,
        max_internal_count=0,
        percentiles=percentiles(
            distinct,
            occurrences,
            total,
            cutoffs_for(release) if cutoffs is None else cutoffs,
        ),
    )
