"""Finds and renames the functions of a memory profile, which may know them only by their GUIDs."""

from __future__ import annotations

from profdata._base.hints import Iterable, Mapping
from profdata._memprof.model.names import function_name, guid_of, spelled_guid
from profdata._memprof.model.profile import MemoryModel


def titles_of(model: MemoryModel, guesses: Iterable[bytes] = ()) -> dict[int, bytes]:
    """For each record's GUID, its name if the profile or `guesses` has that, or else the GUID."""
    names = model.sites.stacks.names
    known = {guid_of(name): function_name(name) for name in guesses}
    known |= {names.hash(number): names[number] for number in range(len(names))}
    return {guid: known.get(guid) or spelled_guid(guid) for guid in model.records().guid}


def renamed(model: MemoryModel, new_names: Mapping[bytes, bytes]) -> MemoryModel:
    """Records, frames and callees follow. It is the same object if it has none of the old names."""
    present = model.sites.guids()
    changes = {guid_of(old): new for old, new in new_names.items() if guid_of(old) in present}
    if not changes:
        return model
    sites = model.sites.renamed({old: guid_of(new) for old, new in changes.items()})
    for new in changes.values():
        sites.stacks.names.add(function_name(new))
    return model._replace(sites=sites, process=None)
