import pickle
import typing

import pytest

from profdata._base import hints


class Light(hints.NamedTuple):
    """A name and its size."""

    name: str
    size: int = 3

    @property
    def twice(self):
        return 2 * self.size

    def __str__(self):
        return self.name


class Real(typing.NamedTuple):
    """A name and its size."""

    name: str
    size: int = 3

    @property
    def twice(self):
        return 2 * self.size

    def __str__(self):
        return self.name


USES = {
    "by position": lambda made: made("a", 1),
    "by keyword": lambda made: made(size=1, name="a"),
    "a default": lambda made: made("a"),
    "a change": lambda made: made("a")._replace(size=4),
    "pickled": lambda made: pickle.loads(pickle.dumps(made("a"))),
    "its own members": lambda made: (made("a").twice, str(made("a")), made.__doc__),
    "its place": lambda made: (made.__module__, made.__qualname__ == made.__name__),
    "as a tuple": lambda made: ({("a", 3): 1}[made("a")], [*made("a")], made.__match_args__),
    "a missing field": lambda made: made(size=1),
    "too many": lambda made: made("a", 1, 2),
    "a misspelt field": lambda made: made("a", sise=1),
    "a misspelt field beside all the others": lambda made: made("a", 1, sise=1),
    "a field twice": lambda made: made("a", name="b"),
    "a misspelt change": lambda made: made("a")._replace(sise=4),
    "an assignment": lambda made: setattr(made("a"), "size", 4),
    "a new attribute": lambda made: setattr(made("a"), "other", 4),
}


def outcome(use, made):
    try:
        return repr(use(made)).removeprefix(made.__name__)
    except (AttributeError, TypeError, ValueError):
        return "refused"


@pytest.mark.parametrize("use", USES)
def test_the_light_named_tuple_behaves_as_the_real_one(use):
    assert outcome(USES[use], Light) == outcome(USES[use], Real)
