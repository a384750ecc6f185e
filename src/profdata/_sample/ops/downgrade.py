"""Fits a sample profile to what an encoding, and a release, can hold."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, ProfileError, error
from profdata._base.hints import TYPE_CHECKING, NamedTuple
from profdata._core.releases import Release, Releases, Target
from profdata._sample.kernels.queries import Features, discriminator_width
from profdata._sample.model.profile import SampleModel

if TYPE_CHECKING:
    from profdata._sample.kernels import builder, compatibility
    from profdata._sample.ops import discriminators
else:
    builder = optional.later("profdata._sample.kernels.builder")
    compatibility = optional.later("profdata._sample.kernels.compatibility")
    discriminators = optional.later("profdata._sample.ops.discriminators")

_ENCODING_NAMES = {
    "text": "text",
    "binary": "Binary",
    "compbinary": "Compact Binary",
    "extbinary": "Extensible Binary",
    "gcc": "GCC's encoding",
}
_BINARY_WITH_SUMMARY = Releases(3.9)
_COMPACT = Releases(8, 16)
_EXTENSIBLE = Releases(10)
# Before LLVM 5, the reader of GCC's encoding gives a call's count to the wrong function.
_FIRST_READERS = {"extbinary": _EXTENSIBLE.first, "gcc": 5}
_HASHED_EXTENSIBLE = Releases(11)
_HASHED_CONTEXTS = Releases(14)
_SPLIT_TEXT = Releases(20)
# Earlier compilers know nothing of the upper bits of a flow-sensitive discriminator.
_FLOW_SENSITIVE_COMPILERS = Releases(13)
_GCC_DISCRIMINATOR_BITS = 16


class Feature(NamedTuple):
    """Content that a profile may have, with the first release and the encodings that hold it."""

    name: str
    since: Release
    encodings: tuple[str, ...] = ("extbinary", "text")


_PROBES = Feature("pseudo-probes", 12)
_CONTEXTS = Feature("calling contexts", 12)
_ATTRIBUTES = Feature("attributes", 13)
_INLINEE_METADATA = Feature("the checksums and attributes of inlinees", 14)
_VTABLES = Feature("vtable counts", 22)
_SHARED_SITES = Feature("more than one inlinee at a call site", 5, tuple(_ENCODING_NAMES))
_SYMBOLS = Feature("the symbol list", 10, ("extbinary",))
_PARTIAL = Feature("the mark of a partial profile", 11, ("extbinary",))
_FLOW_SENSITIVE = Feature("the mark of flow-sensitive discriminators", 14, ("extbinary",))


def choose_encoding(asked: str | None, target: Target, *, hashed: bool) -> str:
    """The encoding that was asked for, if the target reads it, or else the target's best."""
    release = target.release
    if asked == "compbinary" and (release is None or not _COMPACT.include(release)):
        raise _no_compact(release)
    if asked in _FIRST_READERS and not target.reaches(_FIRST_READERS[asked]):
        raise error(
            "bad-option",
            f"{_ENCODING_NAMES[asked]} needs LLVM {_FIRST_READERS[asked]}, "
            f"and the output is for {release}",
            hint="leave the encoding out, and --llvm chooses one",
        )
    if asked:
        return asked
    if hashed and target.reaches(_COMPACT.first) and not target.reaches(_HASHED_EXTENSIBLE.first):
        return "compbinary"
    return "extbinary" if target.reaches(_EXTENSIBLE.first) else "binary"


def _no_compact(release: Release | None) -> ProfileError:
    if release is not None and release < _COMPACT.first:
        message = f"Compact Binary can be written for LLVM {_COMPACT}, not for {release}"
        return error("bad-option", message, hint="use -binary")
    return error(
        "bad-option",
        f"LLVM {_COMPACT.last + 1} removed the Compact Binary encoding",
        hint="use -extbinary -use-md5, which is as small; "
        f"-compbinary works only with --llvm {_COMPACT}",
    )


def check_hashes(model: SampleModel, encoding: str, target: Target) -> None:
    """Refuse to write hashes where a compiler would take them for names."""
    reason = None
    if encoding in ("binary", "gcc") or (encoding == "text" and target.release is not None):
        reason = f"in {_ENCODING_NAMES[encoding]}, a compiler would take them for names"
    elif encoding == "extbinary" and not target.reaches(_HASHED_EXTENSIBLE.first):
        reason = f"in Extensible Binary they need LLVM {_HASHED_EXTENSIBLE.first}"
    elif model.contexts and not target.reaches(_HASHED_CONTEXTS.first):
        reason = f"in contexts they need LLVM {_HASHED_CONTEXTS.first}"
    if reason:
        raise error(
            "hashed-names",
            f"cannot write hashed names: {reason}",
            hint=f"Extensible Binary holds them from LLVM {_HASHED_EXTENSIBLE.first}, "
            f"and Compact Binary for LLVM {_COMPACT}",
        )


def check_layout(
    model: SampleModel, encoding: str, target: Target, *, split: bool, vtable_flag: bool
) -> None:
    """Refuse options that would give a file which the target cannot read."""
    if split and encoding == "extbinary" and model.contexts:
        raise error("bad-option", "the split layout cannot hold a context profile")
    if split and encoding == "text" and not target.reaches(_SPLIT_TEXT.first):
        message = f"the split layout in text needs LLVM {_SPLIT_TEXT.first}"
        raise error("bad-option", message)
    if vtable_flag and not target.reaches(_VTABLES.since):
        raise error("bad-option", f"{_VTABLES.name} need LLVM {_VTABLES.since}")


def warn_of_older_writer(model: SampleModel, encoding: str, target: Target, *, split: bool) -> None:
    """Warn if no release is named, and the one that wrote an input cannot read the output."""
    writers = model.writers
    if target.release is not None or writers is None:
        return
    if encoding == "extbinary":
        plain = split and not (model.probes or model.hashed)
        first = _EXTENSIBLE.first if plain else _INLINEE_METADATA.since
    elif encoding == "text" and model.probes and writers.last < _INLINEE_METADATA.since:
        first = (
            _INLINEE_METADATA.since if Features(model.table).inlinee_checksums else _PROBES.since
        )
    else:
        first = _BINARY_WITH_SUMMARY.first if encoding == "binary" else writers.last
    if writers.last < first:
        message = (
            f"an input comes from LLVM {writers}, and this output needs {first} or later; "
            f"--llvm {writers.last} writes one for that release"
        )
        target.warn(Diagnostic("consumer-mismatch", message))


def downgrade(model: SampleModel, encoding: str, target: Target) -> SampleModel:
    """The profile without what the encoding or the release cannot hold.

    Raises unless every such loss is allowed.
    """
    destination = _Destination(encoding, target)
    if model.probes and (reason := destination.lacks(_PROBES)):
        raise error(
            "would-miscount",
            f"cannot write {_PROBES.name}: {reason}",
            hint="a compiler would take the probes' numbers for lines, so this is never allowed",
        )
    if model.contexts and not destination.keeps(_CONTEXTS):
        by_leaf = builder.SampleBuilder(model.table.names, model.hashed)
        by_leaf.add_table(model.table, by_leaf=True)
        model = model.with_table(by_leaf.finish())._replace(contexts=False)
    model = _fit_records(_fit_discriminators(model, destination), destination)
    return model._replace(
        symbols=model.symbols if model.symbols and destination.keeps_mark(_SYMBOLS) else (),
        partial=model.partial and destination.keeps_mark(_PARTIAL),
        flow_sensitive=model.flow_sensitive and destination.keeps_mark(_FLOW_SENSITIVE),
        preinlined=model.preinlined and not destination.lacks(_INLINEE_METADATA),
    )


class _Destination(NamedTuple):
    """The encoding and the release that are being written."""

    encoding: str
    target: Target

    def lacks(self, feature: Feature) -> str | None:
        """Why the feature cannot be written, if it cannot."""
        if not self.target.reaches(feature.since):
            return f"that needs LLVM {feature.since}, and the output is for {self.target.release}"
        if self.encoding not in feature.encodings:
            return f"{_ENCODING_NAMES[self.encoding]} has no place for that"
        return None

    def keeps(self, feature: Feature) -> bool:
        """Whether the feature can be written. If not, `Target.lose` raises or warns."""
        if reason := self.lacks(feature):
            self.target.lose(feature.name, reason)
        return not reason

    def keeps_mark(self, feature: Feature) -> bool:
        """As `keeps`, for the symbol list and the flags of the whole profile.

        A user who asks for an encoding that has no place for these gets only a warning. If the
        encoding was forced by an old release, dropping them needs `--allow-loss`.
        """
        if self.encoding in feature.encodings:
            return self.keeps(feature)
        chosen_for_release = self.encoding != "text" and not self.target.reaches(feature.since)
        if chosen_for_release:
            return self.keeps(feature)
        self.target.warn(
            Diagnostic("data-dropped", f"dropped {feature.name}: {self.lacks(feature)}")
        )
        return False


def _fit_discriminators(model: SampleModel, destination: _Destination) -> SampleModel:
    for_gcc = destination.encoding == "gcc"
    if model.flow_sensitive and (
        for_gcc or not destination.target.reaches(_FLOW_SENSITIVE_COMPILERS.first)
    ):
        destination.keeps(_FLOW_SENSITIVE._replace(name="flow-sensitive discriminators"))
        bits = discriminators.BITS_OF_PASSES["Base"]
        return discriminators.narrowed(model, bits)._replace(flow_sensitive=False)
    if for_gcc and discriminator_width(model.table) > _GCC_DISCRIMINATOR_BITS:
        reason = f"{_ENCODING_NAMES['gcc']} has {_GCC_DISCRIMINATOR_BITS} bits for one"
        destination.target.lose("the upper bits of discriminators", reason)
        return discriminators.narrowed(model, _GCC_DISCRIMINATOR_BITS)
    return model


def _fit_records(model: SampleModel, destination: _Destination) -> SampleModel:
    of_records = (_VTABLES, _ATTRIBUTES, _INLINEE_METADATA, _SHARED_SITES)
    if not model.contexts and not any(map(destination.lacks, of_records)):
        return model
    features = Features(model.table)
    reduction = compatibility.Reduction()
    reduction.vtables = features.vtables and not destination.keeps(_VTABLES)
    reduction.attributes = bool(features.attributes) and not destination.keeps(_ATTRIBUTES)
    reduction.colder_inlinees = features.shared_sites and not destination.keeps(_SHARED_SITES)
    inlinee_attributes = features.inlinee_attributes and not reduction.attributes
    if inlinee_attributes or (model.probes and features.inlinee_checksums):
        reduction.inlinee_metadata = not destination.keeps(_INLINEE_METADATA)
        if (
            model.contexts
            and destination.encoding == "extbinary"
            and not reduction.inlinee_metadata
        ):
            reason = "Extensible Binary has no place for them in a context profile"
            destination.target.lose(_INLINEE_METADATA.name, reason)
            reduction.inlinee_metadata = True
    return model.with_table(reduction.apply(model.table)) if reduction else model
