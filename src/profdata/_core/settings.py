"""Carries each family's own options through the pipeline, which need not know them."""

from __future__ import annotations

from profdata._base.hints import TypeVar

_Record = TypeVar("_Record")


class Settings:
    """At most one record of each class. A family defines its records in its `settings.py`."""

    def __init__(self, *records: object) -> None:
        self._records = records

    def with_record(self, record: object) -> Settings:
        """The same, but with this as the record of its class."""
        return Settings(record, *self._records)

    def get(self, kind: type[_Record]) -> _Record:
        """The record of this class, or else one with its defaults."""
        found = next((record for record in self._records if isinstance(record, kind)), None)
        return kind() if found is None else found
