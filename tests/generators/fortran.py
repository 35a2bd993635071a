"""fortran.py SEED DIRECTORY: writes a correct Fortran program of loops and sections over arrays.

The arrays are in a module, in COMMON blocks or SAVEd, and have lower bounds, which gfortran folds
into addresses that lie outside them. The program prints a checksum of each.
"""

import argparse
import random
import textwrap
from math import prod
from pathlib import Path
from typing import NamedTuple

from nests import Nest

ARRAYS, STEPS = 6, 6
TYPES = ["integer(2)", "integer(4)", "integer(4)", "integer(8)", "real(4)", "real(8)", "real(8)"]
LOWER_BOUNDS = [1, 1, 1, 1, 0, 0, -1, -5, -100, 2, 10, 100, 1000, 1970]
EXTENTS = {1: [8, 16, 32, 64, 100, 256, 1000, 2000, 13], 2: [4, 8, 8, 16, 20, 32, 64, 100, 7],
           3: [4, 4, 8, 8, 12, 16, 5]}
HIDE = """integer function hide(value)
integer, value :: value
integer, volatile :: copy
copy = value
hide = copy
end function"""


def bounds(shape: tuple[range, ...]) -> str:
    return ", ".join(f"{indexes[0]}:{indexes[-1]}" for indexes in shape)


def fold(lines: list[str]) -> str:
    """Free form allows 132 columns."""
    return "".join(" &\n    ".join(textwrap.wrap(line, 100, break_on_hyphens=False)) + "\n"
                   for text in lines for line in text.splitlines())


class Array(NamedTuple):
    name: str
    shape: tuple[range, ...]
    storage: str  # "module", "data" (in the module, with a value), "common" or "save".


class Program:
    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.type = self.random.choice(TYPES)
        ranks = self.random.choices([1, 1, 2, 2, 3], k=2)
        extents = [self.random.choices(EXTENTS[rank], k=rank) for rank in ranks]
        storages = self.random.choices(["module", "module", "data", "common", "save"], k=2)
        # Arrays whose numbers differ by two are conformable.
        self.arrays = [Array(f"a{number}", self.new_shape(extents[number % 2]),
                             self.random.choice(storages)) for number in range(ARRAYS)]
        self.external: list[str] = []  # Procedures that get arrays as arguments.

    def new_shape(self, extents: list[int]) -> tuple[range, ...]:
        lows = self.random.choices(LOWER_BOUNDS, k=len(extents))
        return tuple(range(low, low + extent) for low, extent in zip(lows, extents))

    def number(self, value: int) -> str:
        """A constant, or its value at run time."""
        return self.random.choice([f"{value}", f"hide({value})"])

    def conformable(self) -> list[Array]:
        return self.random.sample(self.arrays[self.random.randrange(2)::2], 3)

    def nest(self, operands: list[Array]) -> list[str]:
        """Assigns to the first operand from the others, so that the values stay small."""
        # The first subscript varies fastest, so it gets the innermost loop.
        nest = Nest(self.random, [it.shape[::-1] for it in operands])
        target, *terms = [
            f"{it.name}({', '.join(element[::-1])})" for number, it in enumerate(operands)
            for element in nest.elements(number, self.random.randint(1, 3) if number else 1)]
        value = terms[0] + "".join(self.random.choice([" + ", " - "]) + t for t in terms[1:])
        lines = []
        for loop in nest.loops:
            first, last = (loop.low, loop.high) if loop.step > 0 else (loop.high, loop.low)
            lines.append(
                f"do {loop.variable} = {self.number(first)}, {self.number(last)}, {loop.step}")
        value = f"({value}) / 4" if len(terms) > 2 else value
        return [*lines, f"{target} = {value}", *["end do"] * len(nest.loops)]

    def section(self, it: Array, counts: list[int]) -> str:
        triplets = []
        for indexes, count in zip(it.shape, counts):
            stride = self.random.choice([1, 1, 2 if 2 * count <= len(indexes) else 1])
            span = (count - 1) * stride
            low = self.random.choice([indexes[0], indexes[-1] - span])
            first, last = low, low + span
            if self.random.random() < 0.25:
                first, last, stride = last, first, -stride
            triplets.append(f"{self.number(first)}:{self.number(last)}:{stride}")
        return f"{it.name}({', '.join(triplets)})"

    def section_counts(self, it: Array) -> list[int]:
        return [self.random.choice([len(r), len(r) - 1, len(r) - 2, len(r) // 2]) for r in it.shape]

    def direct_nest(self) -> list[str]:
        return self.nest(self.random.sample(self.arrays, self.random.randint(2, 3)))

    def sections(self) -> list[str]:
        a, b, c = self.conformable()
        counts = self.section_counts(a)
        source = self.random.choice([a, b, b])  # An overlap needs a temporary.
        return [f"{self.section(a, counts)} = {self.section(source, counts)}"
                f" - {self.section(c, counts)}"]

    def whole_arrays(self) -> list[str]:
        a, b, c = (it.name for it in self.conformable())
        return [self.random.choice([
            f"{a} = {b} + {c}", f"{a} = {b}", f"where ({b} > 20) {a} = {c}",
            f"{a} = cshift({b}, hide(1)) - {c}", f"{a} = eoshift({b}, -1)",
            f"{a} = merge({b}, {c}, {a} > 30)", f"{a} = max({b}, {c}) - minval({b})",
            f"print *, maxloc({a}), count({b} > {c})"])]

    def call(self, dummies: list[Array], declarations: list[str], *calls: list[str]) -> list[str]:
        name = f"callee{len(self.external)}"
        self.external.append("\n".join([
            f"subroutine {name}({', '.join(it.name for it in dummies)}, n)",
            "integer :: n, i, j, k", *(f"{self.type} :: {text}" for text in declarations),
            *self.nest(dummies), "end subroutine"]))
        last = len(dummies[0].shape[-1])
        return [f"call {name}({', '.join(actuals)}, hide({last}))" for actuals in calls]

    def explicit_shape(self) -> list[str]:
        """The dummies have lower bounds of their own, and a fixed, adjustable or assumed size."""
        a, b, c = self.conformable()
        dummies = [Array(name, self.new_shape(list(map(len, a.shape))), "") for name in "pq"]
        declarations = []
        for it in dummies:
            last = it.shape[-1]
            upper = self.random.choice([f"{last[-1]}", f"{last[0] - 1} + n", "*"])
            declarations.append(f"{it.name}({bounds(it.shape).rpartition(':')[0]}:{upper})")
        return self.call(dummies, declarations, [a.name, b.name], [c.name, a.name])

    def assumed_shape(self) -> list[str]:
        a, b, c = self.conformable()
        counts = self.section_counts(a)
        dummies = [Array(name, self.new_shape(counts), "") for name in "pq"]
        declarations = [f"{it.name}({', '.join(f'{r[0]}:' for r in it.shape)})" for it in dummies]
        return self.call(dummies, declarations,
                         [self.section(a, counts), self.section(b, counts)], [c.name, a.name])

    def sweep(self, it: Array, statement: str) -> list[str]:
        """Runs a statement, in which {} is the element, over a whole array."""
        loops = [f"do {i} = {r[0]}, {r[-1]}" for i, r in zip("ijk", it.shape)]
        element = f"{it.name}({', '.join('ijk'[:len(it.shape)])})"
        return [*loops[::-1], statement.format(element), *["end do"] * len(loops)]

    def fill(self, it: Array) -> list[str]:
        return self.sweep(it, "s = mod(5 * s + 17, 1021_8)\n{} = mod(s, 64_8)")

    def checksum(self, it: Array) -> list[str]:
        if self.random.random() < 0.5:
            return [f"print *, digest({it.name}, {prod(map(len, it.shape))})"]
        return [*self.sweep(it, "s = mod(31 * s + int({}, 8), 1000003_8)"), "print *, s"]

    def declarations(self, *storages: str) -> list[str]:
        return [f"{self.type}{', save' * (it.storage == 'save')} :: {it.name}({bounds(it.shape)})"
                + " = 7" * (it.storage == "data") for it in self.arrays if it.storage in storages]

    def common_blocks(self) -> list[str]:
        return [f"common /block{self.random.randrange(3)}/ {it.name}"
                for it in self.arrays if it.storage == "common"]

    def write(self, directory: Path) -> None:
        kinds = [self.direct_nest] * 3 + [self.sections, self.whole_arrays, self.explicit_shape,
                                          self.assumed_shape]
        steps = [[line for it in self.arrays for line in self.fill(it)],
                 *(kind() for kind in self.random.choices(kinds, k=STEPS)),
                 [line for it in self.arrays for line in self.checksum(it)]]
        digest = ["integer(8) function digest(p, n)", "integer :: n, i", f"{self.type} :: p(n)",
                  "digest = 0", "do i = 1, n",
                  "digest = mod(31 * digest + int(p(i), 8), 1000003_8)", "end do", "end function"]
        module = ["module arrays", "implicit none", *self.declarations("module", "data"),
                  "contains", HIDE, *digest, *self.external, "end module"]
        head = ["use arrays", "implicit none", *self.declarations("common", "save"),
                *self.common_blocks()]
        calls = [f"call step{number}" for number in range(len(steps))]
        procedures = [line for number, step in enumerate(steps) for line in [
            f"subroutine step{number}", "integer :: i, j, k", "integer(8) :: s", "s = 1", *step,
            "end subroutine"]]
        if self.declarations("save"):  # Only internal procedures can share a local array.
            main = ["subroutine run", *head, *calls, "contains", *procedures, "end subroutine",
                    "program main", "call run", "end program"]
        else:
            main = ["module steps", *head, "contains", *procedures, "end module",
                    "program main", "use steps", *calls, "end program"]
        directory.mkdir(parents=True, exist_ok=True)
        # The names sort in the order in which the files must be compiled.
        (directory / "arrays.f90").write_text(fold(module))
        (directory / "main.f90").write_text(fold(main))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("directory", type=Path)
    options = parser.parse_args()
    Program(options.seed).write(options.directory)
