"""What the oracle links: programs that it compiles, and Debian's static libraries."""

import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from .arrays import array_addresses, identity
from .elf import SHT_RELA, Elf, archive_members, relocations
from .fields import X86_64_PC32

HERE = Path(__file__).resolve().parent
HALVES = ["tuning", "held-out"]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def sources(script: str, *arguments: str) -> str:
    """Runs shell code that may use the functions of libraries.sh and sources.sh."""
    return run("bash", "-c", f'. "$0" && {script}', HERE / "libraries.sh", *arguments)


class Program(NamedTuple):
    """One of sources.sh's, or a C file, or a directory of them."""

    name: str
    is_packaged: bool

    @property
    def title(self) -> str:
        return Path(self.name).stem

    def link_command(self, compiler: str, flags: list[str], work: Path) -> list[str]:
        inputs: list[str | Path]
        if self.is_packaged:
            directory = Path(sources('program_objects "$@"', self.name, compiler, *flags))
            inputs = [*sorted(directory.glob("*.o")),
                      *sources('program_libraries "$1"', self.name).split()]
        else:
            path = Path(self.name)
            files = sorted(path.glob("*.c")) if path.is_dir() else [path]
            inputs = [work / f"{file.name}.o" for file in files]
            for file, output in zip(files, inputs):
                run(*shlex.split(compiler), "-w", *flags, "-c", file, "-o", output)
        return [*shlex.split(compiler), *map(str, inputs)]

    def arrays(self, work: Path) -> set[str]:
        """Reading DWARF is slow, so a packaged program's answer is kept beside its sources."""
        home = Path(sources('program_source "$1"', self.name)) if self.is_packaged else work
        kept = home / "postsan.arrays"
        if not self.is_packaged or not kept.exists():
            typed = work / "typed"
            run(*self.link_command("gcc", ["-O0", "-g"], work), "-o", typed)
            addresses = array_addresses(typed)
            kept.write_text("\n".join(identity(symbol) for symbol in Elf(typed.read_bytes()).globals
                                      if symbol.value in addresses))
        return set(kept.read_text().split())


class Library(NamedTuple):
    """A line of libraries.txt."""

    half: str
    kind: str
    package: str
    archive: str

    @property
    def title(self) -> str:
        return self.archive.removesuffix(".a")

    def link_command(self, work: Path) -> list[str]:
        """The result need not run, so functions stay unresolved. Data would then need text
        relocations, so a shared library stands in for it."""
        archive = sources('library_archive "$@"', self.package, self.archive)
        main, stand_in = work / "main.o", work / "libmissing.so"
        (work / "main.c").write_text("int main(void) { return 0; }\n")
        run("gcc", "-O2", "-fPIE", "-c", work / "main.c", "-o", main)
        (work / "missing.s").write_text(".data\n" + "".join(
            f".globl {name}; .type {name}, @object; .size {name}, 8; {name}: .quad 0\n"
            for name in sorted(missing_data(Path(archive)))))
        run("gcc", "-shared", "-nostdlib", f"-Wl,-z,noexecstack,-soname,{stand_in.name}",
            work / "missing.s", "-o", stand_in)
        return ["gcc", "-pie", "-fuse-ld=bfd", str(main),
                "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive",
                "-Wl,--unresolved-symbols=ignore-all,--as-needed", "-lstdc++", "-lm", "-lc",
                str(stand_in)]


def missing_data(archive: Path) -> set[str]:
    """The names that an archive reaches PC-relatively, and does not define."""
    files = [Elf(member) for _, member in archive_members(archive.read_bytes())]
    reached = {file.symbols[r.symbol].name for file in files for table in file.sections
               if table.type == SHT_RELA for r in relocations(table) if r.type == X86_64_PC32}
    return reached - {symbol.name for file in files for symbol in file.symbols if symbol.section}


def libraries() -> list[Library]:
    lines = (HERE / "libraries.txt").read_text().splitlines()
    return [Library(*line.split()) for line in lines if line and not line.startswith("#")]
