"""Loops and subscripts that stay in bounds by construction, for loops.py and fortran.py."""

import random
from typing import NamedTuple, Sequence

VARIABLES = "ijk"
FIRST_VALUES = [0, 0, 0, 1, 1, 1, 2, -1, -8, 32, 48, 97, 256, 1000, 1970]


def plus(number: int) -> str:
    """The text that adds a number to an expression."""
    return f" {'-+'[number > 0]} {abs(number)}" if number else ""


class Loop(NamedTuple):
    variable: str
    low: int
    high: int  # Inclusive, and a whole number of steps from low.
    step: int  # Negative for a loop from high to low.


def new_loop(rng: random.Random, variable: str, extent: int) -> Loop:
    """A loop whose values span no more than `extent` elements."""
    step = rng.choice([1, 1, 1, 1, 2, 3])
    span = max(extent - 1 - rng.choice([0, 0, 1, 2, 2, 4, extent // 2, extent * 3 // 4]), 0)
    low = rng.choice(FIRST_VALUES + [extent - 1 - span] * 8)
    return Loop(variable, low, low + span - span % step, step * rng.choice([1, 1, -1]))


def subscripts(rng: random.Random, loop: Loop, indexes: range, count: int, bias: int) -> list[str]:
    """Expressions of the loop's variable that lie in `indexes` + `bias`, as a stencil's do.

    The first or last element is the likeliest to be touched, since mistakes show at the edges.
    """
    scale = rng.choice([1, 1, 1, 1, 1, -1, 2])
    if abs(scale) * (loop.high - loop.low) >= len(indexes):
        scale = 1
    least, most = sorted([scale * loop.low, scale * loop.high])
    offsets = range(indexes[0] - least, indexes[-1] - most + 1)
    centre = rng.choice([offsets[0], offsets[-1], 0 if 0 in offsets else rng.choice(offsets)])
    near = [offset for offset in range(centre - 2, centre + 3) if offset in offsets]
    chosen = [offset + bias for offset in [centre, *rng.choices(near, k=count - 1)]]
    if scale < 0:
        return [f"{offset} - {loop.variable}" for offset in chosen]
    return ["2 * " * (scale == 2) + loop.variable + plus(offset) for offset in chosen]


class Nest:
    """A loop nest over arrays of these shapes. It transposes some, and holds some indexes fixed."""

    def __init__(self, rng: random.Random, shapes: Sequence[Sequence[range]]):
        self.random = rng
        self.shapes = shapes
        depth = max(map(len, shapes))
        self.axes = [rng.sample(range(depth), len(shape)) if rng.random() < 0.2
                     else list(range(depth - len(shape), depth)) for shape in shapes]
        self.loops = [
            new_loop(rng, VARIABLES[axis], min(len(shape[axes.index(axis)])
                                               for shape, axes in zip(shapes, self.axes)
                                               if axis in axes))
            for axis in range(depth)]

    def elements(self, operand: int, count: int, bias: int = 0) -> list[tuple[str, ...]]:
        """The subscripts of `count` neighbouring elements of one of the arrays."""
        columns = []
        for indexes, axis in zip(self.shapes[operand], self.axes[operand]):
            if len(self.loops) > 1 and self.random.random() < 0.08:
                columns.append([str(self.random.choice([indexes[0], indexes[-1]]) + bias)] * count)
            else:
                columns.append(subscripts(self.random, self.loops[axis], indexes, count, bias))
        return list(zip(*columns))
