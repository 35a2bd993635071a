"""overflows.py SEED DIRECTORY: writes a C program of adjoining arrays, each with one overflow.

With no argument the program is correct and prints what it read. Given an array's name, it overflows
that array by one to a few elements. Every size is a multiple of 32 bytes, so that no padding
follows an array, and every address escapes. overflows.json lists the overflows.

The first bad access starts less than 32 bytes past the end, where the compiler's ASan sees it.
"""

import argparse
import json
import random
from pathlib import Path
from string import Template
from typing import NamedTuple

UNITS, PER_ROUTE = 2, 5
LEAST_REDZONE = 32
SIZES = {"char": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8, "pair": 16}
BYTES = [32, 32, 64, 64, 96, 128, 160, 256, 512, 800, 1024, 4096]


class Form(NamedTuple):
    """One way to overflow $a, an array of $N elements of $T, when n is more than $N.

    A correct run passes n = $N. $b is another array of that type, of $M elements, $m selects a
    member, and $f starts names that are the form's own. Text before an `@` stands outside the
    function, and `callee` in another file, where it serves all the arrays of its type.
    """

    name: str
    traits: str  # Of "writes", "text" (for char only) and "linear": it skips no byte on the way.
    text: str
    callee: str = ""


INDEX = [
    Form("read", "", "s = $a[n - 1]$m;"),
    Form("write", "writes", "$a[n - 1]$m = 7;"),
    Form("update", "writes", "$a[hide(n - 1)]$m += 3;"),
    Form("int-index", "", "int i = hide(n - 1); s = $a[i]$m + $a[0]$m;"),
    Form("wide-mask", "writes", "$a[hide(n - 1) & 0x3fff]$m = 7;"),
    Form("loose-test", "", "unsigned i = hide(n - 1); if (i < $N + 8) s = $a[i]$m;"),
    Form("year", "", "long year = hide(1969 + n); s = $a[year - 1970]$m;"),
    Form("letter", "writes", "int c = hide('a' + n - 1); if (c >= 'a') $a[c - 'a']$m += 1;"),
    Form("mirrored", "", "s = $a[$N - 1 - hide($N - n)]$m;"),
    Form("matrix", "writes", "(($T (*)[2])$a)[hide((n - 1) / 2)][hide((n - 1) % 2)]$m = 7;"),
    Form("either", "", "s = (hide(1) ? $a : $b)[n - 1]$m;"),
    Form("whole-element", "writes", "$a[n - 1] = $b[hide(0)];"),
]
LOOP = [
    Form("sum", "linear", "for (int i = 0; i < n; i++) s += (long)$a[i]$m;"),
    Form("fill", "linear writes", "for (long i = 0; i < n; i++) $a[i]$m = i & 63;"),
    Form("clear", "linear writes", "for (long i = 0; i < n; i++) $a[i]$m = 0;"),
    Form("from-one", "linear", "for (int i = 1; i <= n; i++) s = 3 * s + (long)$a[i - 1]$m;"),
    Form("years", "linear", "for (long y = 1970; y < 1970 + n; y++) s += (long)$a[y - 1970]$m;"),
    Form("pointer", "linear writes", "for ($T *p = $a; p < $a + n; p++) p[0]$m = hide(5);"),
    Form("count-down", "linear", "const $T *p = $a; while (n--) s = 3 * s + (long)(*p++)$m;"),
    Form("stencil", "linear",
         "for (long i = 1; i < n - 1; i++) s += (long)($a[i - 1]$m + $a[i]$m + $a[i + 1]$m);"),
    Form("shift", "linear writes", "for (long i = 0; i + 1 < n; i++) $a[i] = $a[i + 1];"),
    Form("copy", "linear writes", "for (long i = 0; i < n; i++) $a[i] = $b[i % $M];"),
    Form("rows", "linear writes", "for (long i = 0; i < (n + 1) / 2; i++)"
         " for (long j = 0; j < 2; j++) $a[2 * i + j]$m = (i + j) & 63;"),
    Form("downward", "", "for (long i = n - 1; i >= 0; i--) s = 3 * s + (long)$a[i]$m;"),
    Form("strided", "writes", "for (long i = (n - 1) % 3; i < n; i += 3) $a[i]$m = 9;"),
]
CALLEE = [
    Form("sum", "linear", "s = sum_$T($b, $M) + sum_$T($a, n);",
         "long sum_$T(const $T *p, long n)"
         " { long s = 0; for (long i = 0; i < n; i++) s += (long)p[i]$m; return s; }"),
    Form("fill", "linear writes", "fill_$T($a, n);",
         "void fill_$T($T *p, int n) { while (n--) (*p++)$m = n & 63; }"),
    Form("range", "linear", "s = range_$T($b, $b + $M) + range_$T($a, $a + n);",
         "long range_$T(const $T *p, const $T *end)"
         " { long s = 0; while (p != end) s += (long)(*p++)$m; return s; }"),
    Form("tail", "linear writes", "scale_$T($a + $N / 2, n - $N / 2);",
         "void scale_$T($T *p, long n) { for (long i = 0; i < n; i++) p[i]$m /= 2; }"),
    Form("search", "linear", "s = find_$T($a, n, 127);",
         "long find_$T(const $T *p, long n, int key)"
         " { long i = 0; while (i < n && p[i]$m != key) i++; return i; }"),
    Form("get", "", "s = get_$T($b, $M - 1) + get_$T($a, n - 1);",
         "long get_$T(const $T *p, long i) { return p[i]$m; }"),
    Form("set", "writes", "set_$T($a, n - 1, 7);",
         "void set_$T($T *p, int i, int value) { p[i]$m = value; }"),
    Form("reverse", "writes", "reverse_$T($a, n);",
         "void reverse_$T($T *p, long n) { for (long i = 0, j = n - 1; i < j; i++, j--)"
         " { $T t = p[i]; p[i] = p[j]; p[j] = t; } }"),
    Form("each", "linear writes", "for (long i = 0; i < n; i++) bump_$T(&$a[i]);",
         "void bump_$T($T *p) { p[0]$m += 1; }"),
    Form("local", "linear writes", "static APART void ${f}_fill($T *p, long n)"
         " { for (long i = 0; i < n; i++) p[i]$m = i & 31; } @ ${f}_fill($a, n);"),
    Form("indirect", "linear",
         "long (*volatile call)(const $T *, long) = mix_$T; s = call($b, $M) + call($a, n);",
         "long mix_$T(const $T *p, long n)"
         " { unsigned long s = 0; for (; n > 0; n--, p++) s = 3 * s + (long)p[0]$m; return s; }"),
]
HELD = [
    Form("global", "", "const $T *${f}_p = $a; @ s = ${f}_p[n - 1]$m;"),
    Form("global-loop", "linear writes",
         "$T *${f}_p = $a; @ for (long i = 0; i < n; i++) ${f}_p[i]$m = i & 63;"),
    Form("interior", "writes", "$T *${f}_p = $a + $N / 2; @ ${f}_p[n - 1 - $N / 2]$m = 7;"),
    Form("table", "", "const $T *${f}_rows[] = {$b, $a}; @ s = ${f}_rows[hide(1)][n - 1]$m;"),
    Form("stack", "linear",
         "const $T *volatile p = $a; for (long i = 0; i < n; i++) s += (long)p[i]$m;"),
    Form("queue", "linear writes",
         "struct buffer q = {$a, 0}; for (long i = 0; i < n; i++) push_$T(&q, i & 63);",
         "void push_$T(struct buffer *q, int item) { (($T *)q->items)[q->count++]$m = item; }"),
    Form("heap", "linear", "struct buffer *v = malloc(sizeof *v);"
         " *v = (struct buffer){(void *)$a, n}; s = total_$T(v); free(v);",
         "long total_$T(const struct buffer *v) { const $T *p = v->items; long s = 0;"
         " for (long i = 0; i < v->count; i++) s += (long)p[i]$m; return s; }"),
    Form("cursor", "linear writes",
         "$T *cursor = $a; for (long i = 0; i < n; i++) put_$T(&cursor, i & 63);",
         "void put_$T($T **cursor, int item) { (*(*cursor)++)$m = item; }"),
    Form("returned", "writes", "(($T *)same($a))[n - 1]$m = 7;"),
    Form("returned-loop", "linear",
         "for (const $T *p = same($a), *end = p + n; p < end; p++) s += (long)p[0]$m;"),
]
LIBC = [
    Form("memcpy-to", "linear writes", "memcpy($a, spare(0), n * sizeof *$a);"),
    Form("memcpy-from", "linear", "memcpy(spare(0), $a, n * sizeof *$a);"),
    Form("memcpy-held", "linear writes", "memcpy(same($a), spare(0), n * sizeof *$a);"),
    Form("memcpy-tail", "linear writes",
         "memcpy($a + hide($N - 1), spare(0), (n - $N + 1) * sizeof *$a);"),
    Form("memset", "linear writes", "memset($a, 0, n * sizeof *$a);"),
    Form("memset-callee", "linear writes", "wipe_$T($a, n);",
         "void wipe_$T($T *p, long n) { memset(p, 0, n * sizeof *p); }"),
    Form("memmove", "linear writes", "memmove($a + 1, $a, (n - 1) * sizeof *$a);"),
    Form("memcmp", "linear",
         "s = !memcmp($a, memcpy(spare(0), $a, sizeof $a), n * sizeof *$a);"),
    Form("strcpy", "linear writes text", "strcpy($a, spare(n - 1));"),
    Form("strncpy", "linear writes text", "strncpy(same($a), spare(5), n);"),
    Form("strcat", "linear writes text", "strcpy($a, spare(9)); strcat($a, spare(n - 10));"),
    Form("strlen", "linear writes text",
         "memset($a, 'x', $N); $a[$N - 1] = n > $N ? 'x' : 0; s = strlen(same($a));"),
    Form("snprintf", "linear writes text", 's = snprintf($a, n, "%d%s", 1, spare(n));'),
]
ROUTES = {"index": INDEX, "loop": LOOP, "callee": CALLEE, "held pointer": HELD, "libc": LIBC}

# gcc would otherwise end a loop at its array's length, and so remove the overflow.
HEADER = """#ifndef __clang__
#pragma GCC optimize("no-aggressive-loop-optimizations")
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline))
typedef struct { long key, value; } pair;
struct buffer { void *items; long count; };
long hide(long);
void *same(const void *);
char *spare(long);
"""
# main.c is linked last, so its arrays adjoin those that would otherwise end a section.
MAIN = Template("""
char last_zero[32], last_data[32] = {1};
const char last_const[32] = {1};

long hide(long value) { volatile long copy = value; return copy; }
void *same(const void *p) { const void *volatile copy = p; return (void *)copy; }

/* A string of this length, in a block that is larger than any array. */
char *spare(long length)
{
    static char *block;
    block = memset(block ? block : malloc(8192), 0, 8192);
    return memset(block, 'y', length);
}

$prototypes

int main(int argc, char **argv)
{
    const char *bug = argc > 1 ? argv[1] : "";
    same(last_zero), same(last_data), same(last_const);
$calls
}
""")


class Array(NamedTuple):
    name: str
    type: str
    length: int
    storage: str
    unit: int
    is_static: bool
    route: str
    form: Form
    excess: int  # In elements.

    def declarator(self) -> str:
        return f"{'const ' * (self.storage == 'const')}{self.type} {self.name}[{self.length}]"

    def is_linear(self) -> bool:
        """A walk over one member of each structure skips the other's bytes."""
        return "linear" in self.form.traits and (self.type != "pair" or self.route == "libc")


class Program:
    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.types = self.random.sample(list(SIZES), 3)  # Few, so that arrays share callees.
        forms = [(route, form) for route, forms in ROUTES.items()
                 for form in self.random.sample(forms, PER_ROUTE)]
        self.random.shuffle(forms)
        self.arrays = [self.new_array(number, *form) for number, form in enumerate(forms)]
        self.callees: dict[str, None] = {}  # An ordered set.

    def new_array(self, number: int, route: str, form: Form) -> Array:
        choice = self.random.choice
        element = "char" if "text" in form.traits else choice(self.types)
        storage = choice(["zero", "zero", "data"] + ["const"] * 2 * ("writes" not in form.traits))
        excess = min(choice([1, 1, 1, 2, 3, 4]), LEAST_REDZONE // SIZES[element])
        return Array(f"array{number}", element, choice(BYTES) // SIZES[element], storage,
                     self.random.randrange(UNITS), choice([True, False]), route, form, excess)

    def definition(self, it: Array) -> str:
        values = ", ".join(str(self.random.randrange(1, 100)) for _ in range(min(it.length, 16)))
        return (f"{'static ' * it.is_static}{it.declarator()}"
                + f" = {{{values}}}" * (it.storage != "zero") + ";")

    def function(self, it: Array) -> str:
        partner = self.random.choice([
            other for other in self.arrays if other != it and other.type == it.type
            and (other.unit == it.unit or not other.is_static)] or [it])
        member = self.random.choice([".key", ".value"]) if it.type == "pair" else ""
        if it.form.callee:
            self.callees[Template(it.form.callee).substitute(
                T=it.type, m=".value" * bool(member))] = None
        outside, _, inside = Template(it.form.text).substitute(
            a=it.name, b=partner.name, T=it.type, N=it.length, M=partner.length, m=member,
            f=it.name).rpartition("@")
        return (f"/* {it.route}: {it.form.name} */ {outside}\n"
                f"APART long use_{it.name}(long n)\n"
                f"{{\n    unsigned long s = 0;\n    {inside.strip()}\n    return s;\n}}")

    def unit(self, number: int) -> str:
        arrays = [it for it in self.arrays if it.unit == number]
        return "\n".join([
            *map(self.definition, arrays), *map(self.function, arrays),
            f"void escape{number}(void) {{", *(f"    same({it.name});" for it in arrays), "}\n"])

    def main(self) -> str:
        calls = [f"    escape{number}();" for number in range(UNITS)]
        for it in self.random.sample(self.arrays, len(self.arrays)):
            good = f'    printf("{it.name} %ld\\n", use_{it.name}({it.length}));'
            bad = (f"    // bug {it.name}: global variable '{it.name}'\n"
                   f'    if (!strcmp(bug, "{it.name}"))\n'
                   f"        return hide(use_{it.name}({it.length + it.excess})), 0;")
            # Half of the overflows come from code that has not run before.
            calls += self.random.sample([good, bad], 2)
        prototypes = [f"void escape{number}(void);" for number in range(UNITS)]
        prototypes += [f"long use_{it.name}(long);" for it in self.arrays]
        return MAIN.substitute(prototypes="\n".join(prototypes), calls="\n".join(calls))

    def write(self, directory: Path) -> None:
        units = [self.unit(number) for number in range(UNITS)]
        header = HEADER + "".join(
            [f"{callee.partition(' {')[0]};\n" for callee in self.callees]
            + [f"extern {it.declarator()};\n" for it in self.arrays if not it.is_static])
        directory.mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(units):
            (directory / f"arrays{number}.c").write_text(header + text)
        (directory / "main.c").write_text(header + "\n".join([*self.callees, self.main()]))
        (directory / "overflows.json").write_text(json.dumps([
            {"name": it.name, "route": it.route, "form": it.form.name, "type": it.type,
             "excess": it.excess, "linear": it.is_linear()} for it in self.arrays], indent=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("directory", type=Path)
    options = parser.parse_args()
    Program(options.seed).write(options.directory)
