"""Gives functions other names, in call targets and traces too."""

from profdata._base.diagnostics import Warn
from profdata._base.hints import Callable
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import VALUE_KINDS
from profdata._instr.model.profile import InstrModel, Trace
from profdata._instr.ops.merge import merged_alone
from profdata._native.column import Column
from profdata._native.md5 import name_hash
from profdata._native.names import Names


def with_values(records: Records, kinds: set[int], changed: Callable[[int], int]) -> Records:
    """The table with each value of these kinds changed. The next merge adds up equal values."""
    values = records.values.tolist()
    starts = records.entry_starts.view()
    for site, kind in enumerate(records.site_kinds):
        if kind in kinds:
            entries = slice(starts[site], starts[site + 1])
            values[entries] = map(changed, values[entries])
    return records.replace(values=Column(values))


def renamed(model: InstrModel, new_name: Callable[[bytes], bytes], warn: Warn) -> InstrModel:
    """The profile with new names. Records that end up with one name and hash are added up."""
    records = model.records
    # `names` also has the targets whose own records were filtered out.
    old, new = records.names, Names()
    numbers = [new.add(new_name(old[number])) for number in range(len(old))]
    hashes = {old.hash(before): new.hash(after) for before, after in enumerate(numbers)}
    vtables = {name: new_name(name) for name in model.vtable_names}
    hashes |= {name_hash(before): name_hash(after) for before, after in vtables.items()}
    if all(before == after for before, after in hashes.items()):
        return model

    def new_hash(hashed: int) -> int:
        return hashes.get(hashed, hashed)

    records = records.replace(names=new, name=Column(numbers[name] for name in records.name))
    named = {number for number, kind in enumerate(VALUE_KINDS) if kind.names}
    changed = model._replace(
        tables=(with_values(records, named, new_hash),),
        vtable_names=frozenset(vtables.values()),
        traces=tuple(Trace(weight, tuple(map(new_hash, each))) for weight, each in model.traces),
    )
    return merged_alone(changed, warn)
