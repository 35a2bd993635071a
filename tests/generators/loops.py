"""loops.py SEED DIRECTORY: writes a correct C program of loops over global vectors and matrices.

Compilers turn such loops into bases and limits that lie outside the array, often in another. Most
sizes leave no gap before the next global. No access is out of bounds, though `array - 1` is formed
as old code does. The program prints each function's result and a checksum of each array.
"""

import argparse
import random
from math import prod
from pathlib import Path
from string import Template
from typing import NamedTuple

from nests import Loop, Nest, plus

FAMILIES, NESTS, IDIOMS = 2, 5, 3
SCALARS = ["char", "short", "int", "int", "long", "float", "double", "double"]
# Each structure, with the members that a loop may use. Those of one structure have one type.
STRUCTURES = {
    "struct point": ("double x, y, z;", [".x", ".y", ".z"]),
    "struct pair": ("int key, value;", [".key", ".value"]),
    "struct heap": ("long head[25], old[2], tail[17];", [".head[0]", ".old[1]", ".tail[16]"]),
}
LENGTHS = [8, 8, 16, 24, 32, 32, 64, 96, 100, 128, 256, 1000, 2000, 13, 50]
MATRICES = [(4, 8), (8, 8), (8, 4), (16, 16), (12, 32), (32, 32), (20, 40), (64, 64), (100, 100),
            (100, 4), (7, 9), (4, 4, 8), (8, 8, 8), (10, 12, 16)]
MOST_VALUES = 96  # In an initialiser; the other elements are zero.

# $a and $b are vectors of $N and $M elements of $T, $m selects a member, $K is a valid index of $a
# and $L the lesser length. Text before an `@` stands outside the function, which is named $f.
READS = [
    "for (const $T *p = $a, *end = $a + hide($N); p < end; p++) s = 3 * s + (long)p[0]$m;",
    "for (const $T *p = $a + $N; p != $a;) s = 3 * s + (long)(*--p)$m;",
    "for (const $T *p = $a + hide($N) - 1; p >= $a; p--) s = 3 * s + (long)p[0]$m;",
    "for (const $T *p = $a - 1, *last = $a + hide($N - 1); p != last;) s += (long)(*++p)$m;",
    "const $T *end = $a + $N; for (long i = hide(-$N); i < 0; i++) s = 3 * s + (long)end[i]$m;",
    "const $T *end = $a + $N; s = (long)end[hide(-1)]$m + 3 * (long)end[hide(-$N)]$m;",
    "const $T *v = $a - 1; for (long i = 1, n = hide($N); i <= n; i++) s += i * (long)v[i]$m;",
    "long year = hide(1970 + $K); s = (long)$a[year - 1970]$m;",
    "int c = hide(48 + $K); if (c >= 48 && c < 48 + $N) s = (long)$a[c - 48]$m;",
    "for (long i = 0, n = hide(2 * $N); i < n; i++) s = 3 * s + (long)$a[(i + $K) % $N]$m;",
    "for (int i = 0; i < $L; i++) s = 3 * s + (long)(hide(i) & 1 ? $a : $b)[$L - 1 - i]$m;",
    """APART long ${f}_back(const $T *end, long n)
    { long s = 0; for (long i = 1; i <= n; i++) s += i * (long)end[-i]$m; return s; }
    @ s = ${f}_back($a + $N, hide($N)) + ${f}_back($b + $M, hide($M));""",
    """APART long ${f}_top(const $T *end) { return end[-1]$m; }
    @ s = ${f}_top($a + $N) + 3 * ${f}_top($b + $M) + 5 * ${f}_top($a + 1);""",
    """APART long ${f}_range(const $T *p, const $T *end)
    { long s = 0; while (p != end) s += (long)(*p++)$m; return s; }
    @ s = ${f}_range($a, $a + $N) + 3 * ${f}_range($b, $b + $M) + ${f}_range($a + $N, $a + $N);""",
    """APART long ${f}_at(const $T *v, long i) { return v[i]$m; }
    @ for (long i = 1; i <= $L; i++) s += ${f}_at($a - 1, i) + i * ${f}_at($b, i - 1);""",
    """APART const $T *${f}_end(void) { return $a + $N; }
    @ for (long i = 1; i <= $N; i++) s = 3 * s + (long)${f}_end()[-i]$m;""",
    """const $T *${f}_cursor; APART long ${f}_next(void) { return (*${f}_cursor++)$m; }
    @ ${f}_cursor = $a; while (${f}_cursor < $a + $N) s = 3 * s + ${f}_next();
    ${f}_cursor = $b; while (${f}_cursor < $b + $M) s = 3 * s + ${f}_next();""",
    """const $T *${f}_top = $a + $N; APART long ${f}_pop(void) { return (*--${f}_top)$m; }
    @ while (${f}_top != $a) s = 3 * s + ${f}_pop();""",
    """const $T *${f}_from_one = $a - 1;
    @ for (long i = hide($N); i > 0; i--) s = 3 * s + (long)${f}_from_one[i]$m;""",
    """struct { const $T *first, *end; } ${f}_spans[] = {{$a, $a + $N}, {$b, $b + $M}};
    @ for (long i = 0; i < hide(2); i++)
    for (const $T *p = ${f}_spans[i].first; p < ${f}_spans[i].end; p++) s += (long)p[0]$m;""",
    """static const $T *const ${f}_rows[] = {$a, $b, $a + $N - $L, $b + $M - $L};
    @ for (long i = 0; i < hide(4); i++)
    for (long j = hide($L); j--;) s = 3 * s + (long)${f}_rows[i][j]$m;""",
]
WRITES = [
    "for ($T *p = $a + hide($N); p > $a;) (*--p)$m = ++s % 50;",
    "for (long i = hide($N - 1); i > 0; i--) $a[i] = $a[i - 1];",
    "for ($T *p = $a, *q = $a + hide($N) - 1; p < q; p++, q--) { $T t = *p; *p = *q; *q = t; }",
    "long j = hide(-1); while (++j < $N) if (hide(j) & 1) $a[j]$m = j % 50;",
    "__builtin_memmove($a + 1, $a, hide(sizeof $a - sizeof *$a));",
    "__builtin_memmove($a + $N - $L, $b + $M - $L, hide($L * sizeof *$a));",
    "__builtin_memset($a + $K, 0, hide(($N - $K) * sizeof *$a));"
    " __builtin_memset($a + $N, 0, hide(0));",
    """$T *${f}_top = $a + $N; APART void ${f}_push(int v) { (*--${f}_top)$m = v; }
    @ for (int i = 0; i < $N; i++) ${f}_push(i % 50);""",
    """APART void ${f}_sort($T *v, long n) {
    for (long i = 2, j; i <= n; i++)
    { $T t = v[i]; for (j = i - 1; j > 0 && v[j]$m > t$m; j--) v[j + 1] = v[j]; v[j + 1] = t; } }
    @ ${f}_sort($a - 1, hide($N));""",
]
HEADER = """#define APART __attribute__((noinline))
int printf(const char *, ...);
long hide(long);
unsigned long hash(const void *, long);
"""
HELPERS = """long hide(long value) { volatile long copy = value; return copy; }
unsigned long hash(const void *data, long size)
{ unsigned long s = 0; for (const unsigned char *p = data; size--;) s = 31 * s + *p++; return s; }
"""


class Array(NamedTuple):
    name: str
    type: str
    shape: tuple[int, ...]
    storage: str
    unit: int
    is_static: bool

    def declarator(self, name: str = "") -> str:
        return (f"{'const ' * (self.storage == 'const')}{self.type} {name or self.name}"
                + "".join(f"[{length}]" for length in self.shape))

    def members(self) -> list[str]:
        return STRUCTURES[self.type][1] if self.type in STRUCTURES else [""]


def brackets(subscripts: tuple[str, ...]) -> str:
    return "".join(f"[{text}]" for text in subscripts)


def writable(arrays: list[Array]) -> list[Array]:
    return [it for it in arrays if it.storage != "const"]


class Program:
    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.units: list[list[str]] = [[] for _ in range(self.random.choice([1, 2, 2, 3]))]
        self.calls: list[str] = []
        self.families = [self.new_family("uv"[number]) for number in range(FAMILIES)]
        self.arrays = [it for family in self.families for it in family]
        self.random.shuffle(self.arrays)

    def any_unit(self) -> int:
        return self.random.randrange(len(self.units))

    def new_family(self, prefix: str) -> list[Array]:
        """Arrays of one type that are used together. The first two are writable twins."""
        choice = self.random.choice
        element = choice(SCALARS + list(STRUCTURES))
        most = 256 if element == "struct heap" else 10000
        matrix = choice([shape for shape in MATRICES if prod(shape) <= most])
        vectors = [(choice(LENGTHS + [matrix[-1]] * 4),) for _ in range(2)]
        twin = choice([matrix, matrix, vectors[0]])
        home, usual = self.any_unit(), choice(["zero", "zero", "data"])
        family = []
        for number, shape in enumerate([twin, twin, matrix, *vectors]):
            is_static = self.random.random() < 0.4
            storage = choice([usual] * 4 + ["zero", "data"] + ["const"] * 2 * (number > 1))
            family.append(Array(f"{prefix}{number}", element, shape, storage,
                                home if is_static else self.any_unit(), is_static))
        return family

    def definition(self, it: Array) -> str:
        values = ", ".join(str(self.random.randrange(1, 50))
                           for _ in range(min(prod(it.shape), MOST_VALUES)))
        return (f"{'static ' * it.is_static}{it.declarator()}"
                + f" = {{{values}}}" * (it.storage != "zero") + ";")

    def unit_for(self, arrays: list[Array]) -> int:
        return next((it.unit for it in arrays if it.is_static), self.any_unit())

    def next_name(self) -> str:
        return f"step{len(self.calls)}"

    def add_step(self, unit: int, body: str) -> None:
        """Adds a function that main calls. It leaves its result in s."""
        self.calls.append(self.next_name())
        self.units[unit].append(
            f"APART long {self.calls[-1]}(void)\n{{\n    unsigned long s = 0;\n"
            f"    {body}\n    return s;\n}}")

    def loop_header(self, loop: Loop, limits: dict[str, int], is_signed: bool) -> str:
        """Adds to `limits` those that are known only at run time."""
        def limit(name: str, value: int) -> str:
            if self.random.random() < 0.4:
                return str(value)
            limits[f"{name}_{loop.variable}"] = value
            return f"{name}_{loop.variable}"

        i, is_open = loop.variable, self.random.random() < 0.5
        is_signed = is_signed or loop.low < 0 or loop.step < 0
        unsigned = [] if is_signed else ["unsigned", "unsigned long"]
        start = f"for ({self.random.choice(['int', 'int', 'int', 'long', 'long'] + unsigned)} {i} ="
        low, high = limit("low", loop.low), limit("high", loop.high + is_open)
        if loop.step > 0:
            return f"{start} {low}; {i} {'<' if is_open else '<='} {high}; {i} += {loop.step})"
        return f"{start} {high}{plus(-is_open)}; {i} >= {low}; {i} -= {-loop.step})"

    def nest(self, operands: list[Array], names: list[str], writes: bool,
             biases: list[int]) -> tuple[str, dict[str, int]]:
        """A loop nest, and its run-time limits. No element feeds back, so the values stay small."""
        nest = Nest(self.random, [[range(length) for length in it.shape] for it in operands])
        terms = []
        for number, (it, name) in enumerate(zip(operands, names)):
            count = 1 if writes and number == 0 else self.random.choice([1, 1, 2, 2, 3])
            terms += [name + brackets(element) + self.random.choice(it.members())
                      for element in nest.elements(number, count, biases[number])]
        if writes:
            value = terms[1] + "".join(self.random.choice([" + ", " - "]) + t for t in terms[2:])
            # Without the division, sums of sums could overflow an int.
            body = f"{terms[0]} = " + (f"({value}) / 4;" if len(terms) > 3 else f"{value};")
        else:
            body = f"s {self.random.choice(['+=', '= 3 * s +'])} (long)({' + '.join(terms)});"
        if self.random.random() < 0.15:
            body = f"if (hide({nest.loops[-1].variable}) % 3) {body}"
        limits: dict[str, int] = {}
        headers = [self.loop_header(loop, limits, min(biases) < 0) for loop in nest.loops]
        if self.random.random() < 0.2:
            headers.reverse()
        lines = ["    " * depth + line for depth, line in enumerate([*headers, body])]
        return "\n    ".join(lines), limits

    def choose_operands(self, family: list[Array]) -> tuple[list[Array], bool]:
        if self.random.random() < 0.3:
            return self.random.sample(family, self.random.randint(1, 2)), False
        target = self.random.choice(writable(family))
        others = [it for it in family if it != target]
        return [target, *self.random.sample(others, self.random.randint(1, 2))], True

    def add_callee(self, unit: int, parameters: list[str], text: str, limits: dict[str, int],
                   is_shared: bool) -> str:
        """Adds a function for the next step, and returns the arguments that give its limits."""
        parameters = parameters + [f"{self.random.choice(['int', 'long'])} {n}" for n in limits]
        head = f"long {self.next_name()}_nest({', '.join(parameters) or 'void'})"
        self.units[self.any_unit() if is_shared else unit].append(
            f"APART {head}\n{{\n    unsigned long s = 0;\n    {text}\n    return s;\n}}")
        self.units[unit].append(f"{head};")
        return "".join(f", hide({value})" for value in limits.values())

    def add_direct_nest(self, family: list[Array]) -> None:
        operands, writes = self.choose_operands(family)
        text, limits = self.nest(operands, [it.name for it in operands], writes, [0] * 3)
        unit = self.unit_for(operands)
        arguments = self.add_callee(unit, [], text, limits, is_shared=False)
        self.add_step(unit, f"s = {self.next_name()}_nest({arguments[2:]});")

    def add_pointer_nest(self, family: list[Array]) -> None:
        """The callee gets its arrays as pointers, and then others of the same shapes."""
        operands, writes = self.choose_operands(family)
        names = list("pqr"[:len(operands)])
        biases = [self.random.choice([0, 0, 0, 1, -it.shape[0]]) if len(it.shape) == 1 else 0
                  for it in operands]
        text, limits = self.nest(operands, names, writes, biases)
        unit = self.unit_for(family)
        parameters = [it.declarator(name) for it, name in zip(operands, names)]
        arguments = self.add_callee(unit, parameters, text, limits, is_shared=True)
        swap = {family[0]: family[1], family[1]: family[0]}
        self.add_step(unit, "\n    ".join(
            f"s += {self.next_name()}_nest("
            + ", ".join(it.name + plus(-bias) for it, bias in zip(arrays, biases))
            + f"{arguments});"
            for arrays in (operands, [swap.get(it, it) for it in operands])))

    def add_ping_pong(self, family: list[Array]) -> None:
        twins = family[:2]
        text, limits = self.nest(twins, ["to", "from"], True, [0, 0])
        pointer = f"__typeof__(&{twins[0].name}[0])"
        self.add_step(self.unit_for(twins), "\n    ".join([
            *(f"long {name} = hide({value});" for name, value in limits.items()),
            f"{pointer} to = {twins[0].name}, from = {twins[1].name};",
            f"for (int round = 0; round < {self.random.choice(['2', '3', 'hide(3)'])}; round++) {{",
            text, f"{pointer} held = to; to = from; from = held;", "}"]))

    def add_idiom(self, family: list[Array]) -> None:
        a, b = self.random.sample([it for it in family if len(it.shape) == 1], 2)
        text = Template(self.random.choice(READS + WRITES * (a.storage != "const"))).substitute(
            a=a.name, b=b.name, T=a.type, N=a.shape[0], M=b.shape[0], L=min(a.shape + b.shape),
            K=self.random.randrange(a.shape[0]), m=self.random.choice(a.members()),
            f=self.next_name())
        outside, _, inside = text.rpartition("@")
        unit = self.unit_for([a, b])
        self.units[unit].append(outside.strip())
        self.add_step(unit, inside.strip())

    def add_sweep(self, it: Array, statement: str) -> None:
        """Runs a statement, in which {} is the element, over a whole array."""
        variables = tuple("ijk"[:len(it.shape)])
        loops = "".join(f"for (int {i} = 0; {i} < {length}; {i}++) "
                        for i, length in zip(variables, it.shape))
        element = it.name + brackets(variables)
        self.add_step(self.unit_for([it]), loops + "{ " + " ".join(
            statement.format(element + member) for member in it.members()) + " }")

    def add_steps(self) -> None:
        for it in writable(self.arrays):
            if it.storage == "zero" or prod(it.shape) > MOST_VALUES:
                salt = self.random.randrange(1, 99, 2)
                self.add_sweep(it, f"{{}} = (s = 5 * s + {salt}) >> 3 & 63;")
        nests = [self.add_direct_nest] * 4 + [self.add_pointer_nest] * 2 + [self.add_ping_pong]
        steps = self.random.choices(nests, k=NESTS) + [self.add_idiom] * IDIOMS
        for add in self.random.sample(steps, len(steps)):
            add(self.random.choice(self.families))
        for it in writable(self.arrays):
            # Only the hash lets the address escape.
            if self.random.random() < 0.5:
                self.add_step(self.unit_for([it]), f"s = hash({it.name}, sizeof {it.name});")
            else:
                self.add_sweep(it, "s = 31 * s + (long){};")

    def write(self, directory: Path) -> None:
        self.add_steps()
        self.random.choice(self.units).append("\n".join([
            HELPERS, *(f"long {name}(void);" for name in self.calls), "int main(void)\n{",
            *(f'    printf("{name} %ld\\n", {name}());' for name in self.calls), "}"]))
        header = HEADER + "".join(
            [f"{name} {{ {members} }};\n" for name, (members, _) in STRUCTURES.items()]
            + [f"extern {it.declarator()};\n" for it in self.arrays if not it.is_static])
        directory.mkdir(parents=True, exist_ok=True)
        for number, functions in enumerate(self.units):
            definitions = [self.definition(it) for it in self.arrays if it.unit == number]
            (directory / f"unit{number}.c").write_text(
                "\n".join([header, *definitions, *functions, ""]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("directory", type=Path)
    options = parser.parse_args()
    Program(options.seed).write(options.directory)
