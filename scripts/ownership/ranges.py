"""Ranges of addresses."""

from bisect import bisect_left
from itertools import accumulate
from typing import Generic, Iterable, Iterator, TypeVar

T = TypeVar("T")


def meets(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)


def holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def shifted(extent: range, shift: int) -> range:
    return range(extent.start + shift, extent.stop + shift)


def gaps(whole: range, parts: Iterable[range]) -> Iterator[range]:
    """What the parts leave of the whole."""
    start = whole.start
    for part in sorted(parts, key=lambda part: part.start):
        if start < part.start:
            yield range(start, part.start)
        start = max(start, part.stop)
    if start < whole.stop:
        yield range(start, whole.stop)


class RangeMap(Generic[T]):
    """Finds values by address. Their ranges may overlap."""

    def __init__(self, entries: Iterable[tuple[range, T]]) -> None:
        self._entries = sorted((entry for entry in entries if entry[0]),
                               key=lambda entry: (entry[0].start, -entry[0].stop))
        self._starts = [extent.start for extent, _ in self._entries]
        stops = (extent.stop for extent, _ in self._entries)
        self._reach: list[int] = list(accumulate(stops, max))

    def meeting(self, wanted: range) -> Iterator[T]:
        """From the highest down, so the innermost comes first."""
        index = bisect_left(self._starts, wanted.stop) - 1
        while index >= 0 and self._reach[index] > wanted.start:
            extent, value = self._entries[index]
            if meets(extent, wanted):
                yield value
            index -= 1

    def at(self, address: int) -> T | None:
        return next(self.meeting(range(address, address + 1)), None)
