"""What we use of `functools`, taken from the compiled module behind it.

`functools` itself imports `collections` and four more modules, which take a tenth of a small
merge's time.
"""

__all__ = ["cache", "cached_property", "lru_cache", "partial", "reduce"]

from profdata._base.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cache, cached_property, lru_cache, partial, reduce
else:
    from _functools import _lru_cache_wrapper, partial, reduce

    def lru_cache(maxsize):
        def decorate(function):
            # The last argument is the class of what `cache_info` gives.
            cached = _lru_cache_wrapper(function, maxsize, False, lambda *figures: figures)
            # Pickle finds a function by its module and name.
            for name in ("__module__", "__qualname__"):
                setattr(cached, name, getattr(function, name, None))
            cached.__wrapped__ = function
            return cached

        return decorate

    cache = lru_cache(None)

    class cached_property:
        """As in Python 3.12 and later, two threads may both compute the value."""

        def __init__(self, compute):
            self._compute = compute

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
