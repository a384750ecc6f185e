"""Finds the functions of a sample profile that a user means by a list of names."""

from __future__ import annotations

from profdata._base.hints import Sequence
from profdata._native.md5 import name_hash
from profdata._sample.model.profile import SampleModel


def spells_hash(name: bytes, digits: range = range(1, 21)) -> bool:
    """Whether the name is a 64-bit number in decimal, of that many digits."""
    return len(name) in digits and name.isdigit() and int(name) < 2**64


def leaf_hashes(wanted: Sequence[bytes]) -> set[int]:
    """The hashes under which a file's index may list the wanted functions."""
    leaves = {*wanted, *(title.rpartition(b" @ ")[2] for title in _titles(wanted))}
    return {*map(name_hash, leaves), *map(int, filter(spells_hash, leaves))}


def functions_named(model: SampleModel, wanted: Sequence[bytes]) -> SampleModel:
    """Only the functions with these exact names. The file's stored summary still stands.

    A name also finds the contexts that end in it. A context may be given with or without its
    brackets, and a hashed name as itself or as its hash in decimal.
    """
    named, hashes, titles = set(map(name_hash, wanted)), leaf_hashes(wanted), _titles(wanted)
    table = model.table
    chosen = (
        index
        for index in range(len(table))
        if table.name_hash(index) in named
        or (table.name_hash(index) in hashes and table.title(index) in titles)
    )
    return model.select(chosen)._replace(stored_summary=model.stored_summary)


def leaf_names(model: SampleModel) -> set[bytes]:
    """The name of each function, or of the last frame of each context."""
    return {model.table.title(index).rpartition(b" @ ")[2] for index in range(len(model.table))}


def _titles(wanted: Sequence[bytes]) -> set[bytes]:
    return {name[1:-1] if name[:1] + name[-1:] == b"[]" else name for name in wanted}
