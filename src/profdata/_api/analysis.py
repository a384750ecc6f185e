"""The public `overlap` and `order`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from profdata._api.arguments import instance
from profdata._api.loading import load
from profdata._api.profile import Functions
from profdata._api.sources import Given, given_input
from profdata._api.warning import OnWarning, python_caller
from profdata._base.diagnostics import Warn, error
from profdata._base.text import to_text
from profdata._base.workers import Workers
from profdata._instr.model.functions import functions_of
from profdata._instr.model.kinds import VALUE_KINDS
from profdata._instr.model.overlap import InstrOverlap
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops import overlap as instr
from profdata._instr.ops.function_order import order_functions
from profdata._pipeline.families import noun_of
from profdata._pipeline.reading import Operand, ReadOptions
from profdata._sample.model.overlap import FunctionOverlap as SampleFunctionOverlap
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops import overlap as sample


class FunctionOverlap(NamedTuple):
    """One function of either profile. The last three fields are fractions of one."""

    name: str
    """For samples, as the text encoding spells it."""
    hash: int | None
    """None for samples."""
    status: Literal["matched", "idle", "mismatched", "only-in-test", "only-in-base"]
    similarity: float
    base_share: float
    test_share: float


class Overlap(NamedTuple):
    """How alike two profiles are, from 0 to 1."""

    similarity: float
    value_similarity: Mapping[str, float]
    """For each kind of value site that has counts."""
    functions: Sequence[FunctionOverlap]


def overlap(
    base: Given, test: Given, *, context_sensitive: bool = False, on_warning: OnWarning = None
) -> Overlap:
    """Compare two profiles of one family, by the measure of `profdata overlap`.

    `context_sensitive` compares those records of an IR profile instead of the others.
    """
    instance(context_sensitive, bool, "context_sensitive")
    with python_caller(on_warning) as warn:
        first = load(given_input(base, "<base>", None), warn)[0]
        second = load(given_input(test, "<test>", first.family), warn, first.family)[0]
        if isinstance(first, InstrModel) and isinstance(second, InstrModel):
            found = instr.overlap(first, second, warn, context_sensitive=context_sensitive)
            return _of_counters(found)
        if context_sensitive:
            raise ValueError("context_sensitive is for instrumentation profiles")
        if isinstance(first, SampleModel) and isinstance(second, SampleModel):
            return _of_samples(first, second, warn)
        nouns = f"{noun_of(first.family)} with {noun_of(second.family)}"
        raise error("wrong-family", f"overlap cannot compare {nouns}")


def _of_counters(found: InstrOverlap) -> Overlap:
    base_shares = {
        (function.name, function.hash): sum(function.counters) / (found.edges.base_sum or 1)
        for function in functions_of(found.base)
    }
    functions = [
        FunctionOverlap(
            to_text(function.name),
            function.hash,
            function.outcome,
            function.edges.overlap,
            base_shares.pop((function.name, function.hash), 0.0),
            function.edges.test_sum / (found.edges.test_sum or 1),
        )
        for function in found.functions()
    ]
    # What is left has a name that the test has too, under another hash.
    functions += [
        FunctionOverlap(to_text(name), hashed, "mismatched", 0.0, share, 0.0)
        for (name, hashed), share in base_shares.items()
    ]
    values = {VALUE_KINDS[kind].name: figures.overlap for kind, figures in found.values.items()}
    return _result(found.edges.overlap, values, functions)


def _of_samples(base: SampleModel, test: SampleModel, warn: Warn) -> Overlap:
    found = sample.overlap_samples(base, test, warn)

    def row(function: SampleFunctionOverlap) -> FunctionOverlap:
        model, index = found.home_of(function)
        lone: Literal["only-in-test", "only-in-base"]
        lone = "only-in-test" if function.base is None else "only-in-base"
        return FunctionOverlap(
            to_text(model.title(index)),
            None,
            lone if None in (function.base, function.test) else "matched",
            found.similarity_of(function),
            *found.weights_of(function),
        )

    return _result(found.similarity, {}, list(map(row, found.functions)))


def _result(similarity: float, values: dict[str, float], rows: list[FunctionOverlap]) -> Overlap:
    """The repr stays short, and rounding in the sums never takes a fraction past 1."""
    rows = [row if row.similarity <= 1 else row._replace(similarity=1.0) for row in rows]
    return Overlap(
        min(similarity, 1.0),
        {kind: min(value, 1.0) for kind, value in values.items()},
        Functions(range(len(rows)), rows.__getitem__),
    )


def order(profile: Given, *, on_warning: OnWarning = None) -> list[str]:
    """The symbols of a temporal profile, in an order that starts with few page faults."""
    with python_caller(on_warning) as warn:
        given = given_input(profile, "<profile>", "instr")
        model = Operand(given, ReadOptions("instr", workers=Workers()), warn).model(InstrModel)
        return [function.symbol for function in order_functions(model, warn).functions]
