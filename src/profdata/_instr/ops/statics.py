"""The two spellings of a static function in IR profiles: `FILE:NAME`, and from LLVM 18 `FILE;NAME`.

Two names that differ only in this are *twins*. Front-end profiles have the colon in every release.
See `getIRPGOFuncName` and `getPGOFuncName` in llvm/lib/ProfileData/InstrProf.cpp.
"""

from __future__ import annotations

from profdata._instr.kernels.matching import substituted, twin_names
from profdata._instr.model.profile import InstrModel, Trace
from profdata._native.column import Column
from profdata._native.names import Names


def with_colon(name: bytes) -> bytes:
    """The name as releases up to 17 spell it."""
    file, semicolon, function = name.rpartition(b";")
    return file + b":" + function if semicolon else name


def with_twins_renamed(model: InstrModel, *, same_hash_only: bool) -> InstrModel | None:
    """Each `FILE:NAME` whose `FILE;NAME` is there too takes that name. None if there is none.

    The records still have to be added up. `same_hash_only` is for a profile that may hold
    front-end records, whose hashes are never those of IR records.
    """
    records = model.records
    newer, older = twin_names(records, records)
    if not len(newer):
        return None
    names = substituted(records.name, older, newer)
    if same_hash_only:
        present = set(zip(records.name, records.hash, strict=True))
        rows = zip(records.name, names, records.hash, strict=True)
        names = Column(new if (new, hashed) in present else old for old, new, hashed in rows)
        taken = {old: new for old, new in zip(records.name, names, strict=True) if old != new}
        if not taken:
            return None
        older, newer = Column(taken), Column(taken.values())
    return _with_names(model, names, older, newer)


def _with_names(model: InstrModel, names: Column, old: Column, new: Column) -> InstrModel:
    """Give the rows these names, and let targets and traces follow from each `old` to its `new`."""
    records = model.records
    before, after = (Column(map(records.names.hash, numbers)) for numbers in (old, new))
    # No memory operation size is the hash of a name, so the kind of a value does not matter.
    values = substituted(records.values, before, after)
    traced = dict(zip(before, after, strict=True)) if model.traces else {}
    return model._replace(
        tables=(records.replace(name=names, values=values),),
        traces=tuple(
            Trace(weight, tuple(traced.get(hashed, hashed) for hashed in functions))
            for weight, functions in model.traces
        ),
    )


def spelled_as(model: InstrModel, other: InstrModel) -> InstrModel:
    """The profile with the spelling of `other` for each static function that they spell apart."""
    from_colon = twin_names(other.records, model.records)[::-1]
    pairs = [
        (model.records.names[ours], other.records.names[theirs])
        for numbers in (from_colon, twin_names(model.records, other.records))
        for ours, theirs in zip(*numbers, strict=True)
    ]
    if not pairs:
        return model
    their_names = set(other.records.name_hashes())
    # New names go into a copy, because another thread may be reading the original's.
    records = model.records.with_names_in(Names())
    numbers = {records.names.add(ours): records.names.add(theirs) for ours, theirs in pairs}
    old = Column(number for number in numbers if records.names.hash(number) not in their_names)
    new = Column(numbers[number] for number in old)
    names = substituted(records.name, old, new)
    return _with_names(model.with_records(records), names, old, new)
