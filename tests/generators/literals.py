"""literals.py SEED DIRECTORY: writes a C program of string literals, each with one overflow.

It works as overflows.py does, with the forms of that generator which only read. The literals are
short and long, wide, with embedded zeros, tails of others, and repeated in another source file. A
correct run also prints which pointers are equal, which a rewrite must not change.
"""

import argparse
import json
import random
from pathlib import Path
from string import Template, ascii_letters
from typing import NamedTuple

from overflows import HEADER, ROUTES, Form

UNITS, PER_ROUTE = 2, 4
SHAPES = ["short", "short", "long", "tail", "repeated", "embedded", "wide"]
LIBC = [
    Form("memcpy", "", "s = *(char *)memcpy(spare(0), $a, n * sizeof *$a);"),
    Form("memmove", "", "s = *(char *)memmove(spare(0), same($a), n * sizeof *$a);"),
    Form("memcmp", "", "s = !memcmp($a, memcpy(spare(0), $a, sizeof $a), n * sizeof *$a);"),
    Form("fortified", "",
         "s = *(char *)__builtin___memcpy_chk(spare(0), $a, n * sizeof *$a, hide(8192));"),
    Form("fwrite", "", 's = fwrite($a, sizeof *$a, n, fopen("/dev/null", "w"));'),
]
STRADDLE = [
    Form("word", "", "unsigned w; memcpy(&w, (char *)same($a) + n * sizeof *$a - 4, 4); s = w;"),
    Form("half", "",
         "unsigned short h; memcpy(&h, (char *)same($a) + n * sizeof *$a - 2, 2); s = h;"),
]
READERS = {route: [it for it in forms if "writes" not in it.traits]
           for route, forms in ROUTES.items()} | {"libc": LIBC, "straddle": STRADDLE}

MAIN = Template("""
long hide(long value) { volatile long copy = value; return copy; }
void *same(const void *p) { const void *volatile copy = p; return (void *)copy; }
char *spare(long length) { return memset(calloc(1, 8192), 'y', length); }

$prototypes

int main(int argc, char **argv)
{
    const char *bug = argc > 1 ? argv[1] : "";
$calls
}
""")


class Literal(NamedTuple):
    name: str
    shape: str
    text: str
    unit: int
    route: str
    form: Form
    excess: int

    def source(self, prefix: str = "") -> str:
        return "L" * (self.shape == "wide") + '"' + prefix + self.text.replace("\0", "\\000") + '"'

    def element(self) -> str:
        return "wchar_t" if self.shape == "wide" else "char"


class Program:
    def __init__(self, seed: int):
        self.random = random.Random(seed)
        forms = [(route, form) for route, forms in READERS.items()
                 for form in self.random.sample(forms, min(PER_ROUTE, len(forms)))]
        self.random.shuffle(forms)
        self.literals = [self.new_literal(number, *form) for number, form in enumerate(forms)]
        self.callees: dict[str, None] = {}  # An ordered set.

    def word(self, least: int, most: int) -> str:
        return "".join(self.random.choices(ascii_letters, k=self.random.randint(least, most)))

    def new_literal(self, number: int, route: str, form: Form) -> Literal:
        shape = self.random.choice(SHAPES)
        text = self.word(31, 90) if shape == "long" else self.word(4, 14)
        if shape == "embedded":
            text += "\0" + self.word(1, 8)
        return Literal(f"literal{number}", shape, text, self.random.randrange(UNITS), route, form,
                       self.random.choice([1, 1, 1, 2, 3, 4]))

    def function(self, it: Literal) -> str:
        partner = it._replace(text=self.word(4, 9))
        if it.form.callee:
            self.callees[Template(it.form.callee).substitute(T=it.element(), m="")] = None
        outside, _, inside = Template(it.form.text).substitute(
            a=it.source(), b=partner.source(), T=it.element(), N=len(it.text) + 1,
            M=len(partner.text) + 1, m="", f=it.name).rpartition("@")
        return (f"/* {it.route}: {it.form.name}, {it.shape} */ {outside}\n"
                f"APART long use_{it.name}(long n)\n"
                f"{{\n    unsigned long s = 0;\n    {inside.strip()}\n    return s;\n}}\n"
                f"const void *address_{it.name}(void) {{ return {it.source()}; }}")

    @staticmethod
    def comparison(it: Literal) -> list[str]:
        """Uses another literal that a linker may merge with this one, or a part of this one."""
        if it.shape == "embedded":
            return [f"    puts(same({it.source()} + {it.text.index(chr(0)) + 1}));"]
        prefix = "host" * (it.shape == "tail")
        return [f'    printf("%d\\n", (char *)same({it.source(prefix)}) + {len(prefix)}'
                f" == address_{it.name}());"] * (it.shape in ("tail", "repeated"))

    def main(self) -> str:
        calls = []
        for it in self.literals:
            length = len(it.text) + 1
            good = f'    printf("{it.name} %ld\\n", use_{it.name}({length}));'
            bad = (f'    if (!strcmp(bug, "{it.name}"))\n'
                   f"        return hide(use_{it.name}({length + it.excess})), 0;")
            calls += [*self.random.sample([good, bad], 2), *self.comparison(it)]
        prototypes = [f"long use_{it.name}(long);\nconst void *address_{it.name}(void);"
                      for it in self.literals]
        return MAIN.substitute(prototypes="\n".join(prototypes), calls="\n".join(calls))

    def write(self, directory: Path) -> None:
        units = ["\n".join(self.function(it) for it in self.literals if it.unit == number) + "\n"
                 for number in range(UNITS)]
        header = HEADER + "#include <wchar.h>\n" + "".join(
            f"{callee.partition(' {')[0]};\n" for callee in self.callees)
        directory.mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(units):
            (directory / f"literals{number}.c").write_text(header + text)
        (directory / "main.c").write_text(header + "\n".join([*self.callees, self.main()]))
        (directory / "overflows.json").write_text(json.dumps([
            {"name": it.name, "global": "<string literal>", "route": it.route,
             "form": it.form.name, "type": f"{it.shape} {it.element()}", "excess": it.excess,
             "linear": False} for it in self.literals], indent=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("directory", type=Path)
    options = parser.parse_args()
    Program(options.seed).write(options.directory)
