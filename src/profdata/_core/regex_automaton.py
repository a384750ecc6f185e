"""Searches for a pattern without back-references, in time proportional to the length of the name.

The pattern becomes a graph of steps (Thompson's construction). A state is the set of steps that
the bytes so far can have led to. States are made when a name first needs them, and then kept, so
that most bytes cost one look-up.
"""

from __future__ import annotations

import re

from profdata._core.regex_syntax import END, START, WORD_END, WORD_START, Node

# The step at which the pattern has matched, and what a state is given after a name's last byte.
_MATCHED = 0
_NO_BYTE = -1
_WORD_BYTES = frozenset(b"".join(re.findall(rb"\w", bytes(range(256)))))
# Some patterns have exponentially many states. All are dropped once they hold this many steps.
_MOST_KEPT_STEPS = 200_000


class _State(dict[int, "_State"]):
    """Maps a byte to the next state. `after_word` is None before the first byte."""

    __slots__ = ("after_word", "automaton", "steps")

    def __init__(self, automaton: Automaton, steps: frozenset[int], after_word: bool | None):
        self.automaton = automaton
        self.steps = steps
        self.after_word = after_word

    def __missing__(self, byte: int) -> _State:
        self[byte] = following = self.automaton.advance(self, byte)
        return following


class Automaton:
    """A compiled pattern. Threads may share one: at worst, two of them make the same state."""

    def __init__(self, tree: Node) -> None:
        self._tree = tree
        # For each step, the byte or anchor that it must match, if any, and the steps after it.
        self._steps: list[tuple[Node | None, list[int]]] = [(None, [])]
        self._entry = self._add(tree, _MATCHED)
        self._states: dict[tuple[frozenset[int], bool | None], _State] = {}
        self._kept_steps = 0
        self._first = _State(self, frozenset(), None)

    def __reduce__(self) -> tuple[object, ...]:
        return Automaton, (self._tree,)

    def search(self, name: bytes) -> bool:
        """Whether any part of the name matches."""
        state = self._first
        for byte in name:
            state = state[byte]
        return _MATCHED in state[_NO_BYTE].steps

    def advance(self, state: _State, byte: int) -> _State:
        """Work out the state after one more byte. A match, once found, stays."""
        in_word = byte in _WORD_BYTES
        holds = {
            START: state.after_word is None,
            END: byte == _NO_BYTE,
            WORD_START: in_word and not state.after_word,
            WORD_END: state.after_word and not in_word,
        }
        text = b"" if byte == _NO_BYTE else bytes([byte])
        # A match may begin at any byte, so the entry is always among the steps.
        pending = [self._entry, *state.steps]
        seen: set[int] = set()
        reached: set[int] = set()
        while pending:
            step = pending.pop()
            if step == _MATCHED:
                return self._state(frozenset([_MATCHED]), False)
            if step not in seen:
                seen.add(step)
                test, following = self._steps[step]
                if test is None or holds.get(test):
                    pending += following
                elif test.kind == "byte" and re.match(test.source, text, re.DOTALL):
                    reached.update(following)
        return self._state(frozenset(reached), in_word)

    def _state(self, steps: frozenset[int], after_word: bool) -> _State:
        if self._kept_steps > _MOST_KEPT_STEPS:
            for old in (self._first, *self._states.values()):
                old.clear()
            self._states, self._kept_steps = {}, 0
        state = self._states.get((steps, after_word))
        if state is None:
            state = self._states[steps, after_word] = _State(self, steps, after_word)
            self._kept_steps += len(steps) + 1
        return state

    def _add(self, node: Node, then: int) -> int:
        """Add steps that match the node and go on to the step `then`. Return the first."""
        if node.kind == "sequence":
            for child in reversed(node.children):
                then = self._add(child, then)
            return then
        if node.kind == "choice":
            return self._step(None, [self._add(child, then) for child in node.children])
        if node.kind == "repeat":
            return self._add_repeat(node.children[0], node.least, node.most, then)
        return self._step(node, [then])

    def _add_repeat(self, child: Node, least: int, most: int | None, then: int) -> int:
        first = then
        if most is None:
            exits = [then]
            loop = self._step(None, exits)
            exits.append(self._add(child, loop))
            first, least = (exits[1], least - 1) if least else (loop, 0)
        else:
            for _ in range(most - least):
                first = self._step(None, [self._add(child, first), then])
        for _ in range(least):
            first = self._add(child, first)
        return first

    def _step(self, test: Node | None, following: list[int]) -> int:
        self._steps.append((test, following))
        return len(self._steps) - 1
