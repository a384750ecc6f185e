"""Patterns mean what they mean to llvm-profdata, and fail for the same reasons."""

import re
from itertools import product
from random import Random

import pytest

from profdata._core.posix_regex import compile_posix
from profdata._core.regex_automaton import Automaton
from profdata._core.regex_syntax import parse as parse_pattern
from support import llvm_profdata
from support.instr import counters_of, parse, record

NAMES = [
    *["main", "main2", "domain", "aa", "aaa", "abab", "d", "a.c;f", "axc;f", "a b", "a_b", "a-b"],
    *["x]", "x[", "x\\y", "x{", "x{1}", "x^y", "x$", "f(int)", "F*", "größe", "?f@@YAXXZ"],
]
VALID = [
    *["main", "^main$", "^(main|aa)$", ".*main", ".*", ".*a|.*x", "(.*a)\\1", "a.c", r"a\.c"],
    *["a{3}", "^a{1,2}$", "^(ab){2,}", "a{0}b", "x{", "x{,1}", r"x\{1}", "}", "()", "(^a)+", "x$?"],
    *["[[:digit:]]", "^[[:lower:]]+$", "[^[:alnum:]_]", "[[:space:][:upper:]]", "[[:punct:]]$"],
    *["[^[:print:]]", "^[[:xdigit:]]+$", "[^[:graph:]]", "[[:blank:][:cntrl:]]", "^[[:alpha:]]$"],
    *["[]]", "[^]a-z]", "[[]", r"[\]", r"[\d]", "[a-]b", "[-_]", "[*-.]", "[[.-.]]", "[[=d=]]$"],
    *["[x^]y", "[:digit:]", "[[:<:]]b", "a[[:>:]]", r"\d", r"\(", "x^y", r"x\$", "gr..", "ö"],
    *["gr.ß", "[&&~~||]", "[+--]"],
]
INVALID = [
    *["(", "(a", "a)", ")", "a|", "|a", "(a|)", "*a", "a**", "a+?", "^*", "(?i)a", "(?:a)", "{1}"],
    *["a{2,1}", "a{256}", "a{1", "a{1x}", "[a", "[]", "[z-a]", "[a-c-e]", "[[:word:]]", "a\\"],
    *[r"\1", r"(a\1)", "[[.ab.]]"],
]


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    path = tmp_path_factory.mktemp("patterns") / "names.proftext"
    path.write_text("".join(record(name, 1, [1]) for name in NAMES), encoding="utf-8")
    # LLVM takes a file for text only if it starts with ASCII.
    path.write_bytes(b"#" * 200 + b"\n" + path.read_bytes())
    return path


@pytest.mark.parametrize("pattern", VALID)
def test_the_same_names_match(pattern, profile):
    done = llvm_profdata("22", "merge", "-text", profile, f"-function={pattern}")
    expression = compile_posix(pattern.encode())
    found = {name for name in NAMES if expression.search(name.encode())}
    assert found == set(counters_of(parse(done.stdout.decode())))


@pytest.mark.parametrize("pattern", INVALID)
def test_the_same_patterns_are_refused(pattern, profile):
    done = llvm_profdata("22", "merge", "-text", profile, f"-function={pattern}", status=1)
    with pytest.raises(ValueError) as refusal:
        compile_posix(pattern.encode())
    assert done.stderr.decode() == f"error: {refusal.value}\n"


def test_endless_nesting_is_refused():
    with pytest.raises(ValueError, match="nested too deeply"):
        compile_posix(b"(" * 5000 + b"a" + b")" * 5000)


@pytest.mark.parametrize(
    "pattern",
    ["(a|aa)*b", "(a*)*b", "^(a+)+b", "(a?){60}a{60}b", "a?" * 60 + "b", "a.*" * 30 + "b"],
)
def test_patterns_that_defeat_backtracking_are_answered(pattern):
    expression = compile_posix(pattern.encode())
    assert not expression.search(b"a" * 500)
    assert expression.search(b"a" * 500 + b"b")


def test_nested_counts_past_the_limit_are_refused():
    with pytest.raises(ValueError, match="too large"):
        compile_posix(b"((a{255}){255}){255}")


def _random_pattern(random, depth):
    atoms = ["a", "b", "-", ".", "[^a]", "(^)", "$", "[[:<:]]", "[[:>:]]", "()"]

    def piece():
        nested = depth and random.random() < 0.3
        atom = f"({_random_pattern(random, depth - 1)})" if nested else random.choice(atoms)
        return atom + random.choice(["", "", "", "", "*", "+", "?", "{2}", "{0,2}", "{2,}", "{0}"])

    branches = range(random.randint(1, 2))
    return "|".join("".join(piece() for _ in range(random.randint(1, 3))) for _ in branches)


def test_the_automaton_agrees_with_backtracking():
    random = Random(1)
    names = [bytes(name) for length in range(5) for name in product(b"ab-", repeat=length)]
    for _ in range(300):
        tree = parse_pattern(_random_pattern(random, 1).encode())
        automaton, expression = Automaton(tree), re.compile(tree.source, re.DOTALL)
        found = list(filter(automaton.search, names))
        assert found == list(filter(expression.search, names)), tree.source
