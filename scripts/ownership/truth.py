"""What each reference truly means, from a link's object files and GNU ld's map of it.

A relocation against a named symbol means that symbol. One against a section symbol means something
in that input section: its one global if that fills it, as with -fdata-sections, or the bytes
accessed if the instruction accesses them directly. Nothing here comes from postsan.
"""

from bisect import bisect_right
from pathlib import Path
from typing import Iterator, NamedTuple

from .code import Code
from .elf import (EM_X86_64, SHF_EXECINSTR, SHF_MERGE, SHF_STRINGS, SHT_RELA, STT_SECTION, Elf,
                  Relocation, Section, Symbol, relocations)
from .fields import (AARCH64_NOT_TAKEN, FIELDS, RELAXED, THROUGH_GOT, X86_64_PC32, Field, absolute,
                     veneer_distance)
from .inputs import Input, InputSection, read_inputs
from .ranges import RangeMap


class Meaning(NamedTuple):
    name: str
    extent: range = range(0)  # Empty if unknown, as for a symbol that the linker defines.
    owner: Symbol | None = None  # The linked file's global, if it is exactly one.
    section: InputSection | None = None  # Set if it is anything in that input section.


class Reference(NamedTuple):
    place: int
    field: Field | None  # None if the address is read from a GOT slot, or bound by the loader.
    target: int  # Symbol plus addend; may be wrong where the meaning's extent is unknown.
    address: int  # Where it points: an x86-64 operand counts from its instruction's end.
    is_taken: bool  # False for a direct access.
    meaning: Meaning


UNKNOWN = Meaning("unnamed data")
LITERAL = "a literal"


def the_global(symbol: Symbol) -> Meaning:
    return Meaning(symbol.name, symbol.extent, symbol)


def anything_in(section: InputSection) -> Meaning:
    if section.only_global:
        return the_global(section.only_global)
    return Meaning(section.name, section.extent, section=section)


class Truth:
    def __init__(self, path: Path, link_map: str, cache: Path | None) -> None:
        self.linked = linked = Elf(path.read_bytes())
        self.code = Code(linked, path, cache)
        self.globals = RangeMap((symbol.extent, symbol) for symbol in linked.globals)
        inputs = read_inputs(link_map, self.globals)
        self.sections = [section for _, placed in inputs for section in placed.values()]
        self._sections = RangeMap((section.extent, section) for section in self.sections)
        defined = [s for s in linked.symbols if s.section and s.name]
        self._symbol_starts = sorted({symbol.value for symbol in defined})
        # GNU ld lists hidden symbols as locals, after the statics that may share their names.
        self._by_name = {symbol.name: symbol for symbol in defined}
        self._homes = {s.name: placed[s.section] for file, placed in inputs for s in file.symbols
                       if not s.is_local and s.section in placed}
        self._in_got: dict[int, Meaning] = {}
        self.references = [reference for each in inputs for reference in self._of_input(each)]
        self.references += self._of_got()
        if not any(reference.meaning.extent for reference in self.references):
            raise ValueError(f"{path.name}: the map places no object; link with GNU ld")
        # The sections whose parts must stay together, since an address could mean any of them.
        self.indivisible = {r.meaning.section for r in self.references
                            if r.is_taken and r.meaning.section}
        self._entered = {symbol.value for r in self.references if r.meaning.section
                         if (symbol := self.globals.at(r.address))
                         if not ((before := self.globals.at(r.address - 1))
                                 and before.name not in self._homes)}

    def reached_by_section(self, section: InputSection) -> list[Symbol]:
        """The globals that a relocation against their section could mean. On x86-64, which has no
        anchors, one that is not static is named instead, unless such an address points into it."""
        return [symbol for symbol in section.globals
                if self.linked.machine != EM_X86_64 or self._homes.get(symbol.name) is not section
                or symbol.value in self._entered]

    def section_at(self, address: int) -> InputSection | None:
        return self._sections.at(address)

    def taken_globals(self) -> set[int]:
        """The starts of those that a taken address means or, in doubt, points into."""
        found = (self.globals.at(r.address) if r.meaning.section else r.meaning.owner
                 for r in self.references if r.is_taken)
        return {symbol.value for symbol in found if symbol}

    def _of_got(self) -> Iterator[Reference]:
        for got in (section for section in self.linked.sections if section.name == ".got"):
            for slot in range(got.address, got.address + got.size, 8):
                target = self.linked.read(slot, 8)
                if meaning := self._in_got.get(target):
                    yield Reference(slot, absolute(8), target, target, True, meaning)

    def _of_input(self, source: Input) -> Iterator[Reference]:
        for table in source.file.sections:
            if table.type != SHT_RELA or table.info not in source.placed:
                continue
            start = source.placed[table.info].extent.start
            in_code = bool(source.file.sections[table.info].flags & SHF_EXECINSTR)
            for relocation in relocations(table):
                if relocation.type not in FIELDS[self.linked.machine]:
                    raise ValueError(f"{source.placed[table.info].name}: "
                                     f"unknown relocation type {relocation.type}")
                if (FIELDS[self.linked.machine][relocation.type]
                        or relocation.type in THROUGH_GOT[self.linked.machine]):
                    place = start + relocation.offset
                    value, meaning = self._resolve(source, place, relocation)
                    yield self._reference(place, relocation, in_code, value, meaning)

    def _resolve(self, source: Input, place: int, relocation: Relocation) -> tuple[int, Meaning]:
        """The value of the relocation's symbol, and what it stands for."""
        symbol = source.file.symbols[relocation.symbol]
        if not symbol.is_local:
            return self._by_its_name(symbol)
        section = source.placed.get(symbol.section)
        if not section:
            sections = source.file.sections
            if symbol.section < len(sections) and sections[symbol.section].flags & SHF_MERGE:
                return self._merged(place, relocation, symbol, sections[symbol.section])
            return 0, UNKNOWN
        value = section.extent.start + symbol.value
        if symbol.type != STT_SECTION:
            return value, self._named(symbol._replace(value=value), section)
        return value, anything_in(section)

    def _by_its_name(self, symbol: Symbol) -> tuple[int, Meaning]:
        found = self._by_name.get(symbol.name)
        if not found:
            return 0, UNKNOWN
        section = self._homes.get(found.name)
        if not found.size and not section:
            return found.value, Meaning(found.name)
        return found.value, self._named(found, section)

    def _named(self, symbol: Symbol, section: InputSection | None) -> Meaning:
        """A label with no size stands for the global that it lies in, or else for the bytes up to
        the next symbol. At its section's end it may stand for any part."""
        around = self.globals.at(symbol.value)
        if symbol.size or not section:
            return Meaning(symbol.name, symbol.extent, around)
        if symbol.value not in section.extent:
            return anything_in(section) if section.globals else Meaning(symbol.name)
        if around:
            return the_global(around)
        index = bisect_right(self._symbol_starts, symbol.value)
        stop = min([section.extent.stop, *self._symbol_starts[index:index + 1]])
        return Meaning(symbol.name, range(symbol.value, stop))

    def _merged(self, place: int, relocation: Relocation, symbol: Symbol,
                home: Section) -> tuple[int, Meaning]:
        """The map does not say where a merged constant went, so that is read back from the field.
        Assemblers use a section symbol here only when the addend is the constant's own offset."""
        field = FIELDS[self.linked.machine][relocation.type]
        if not field or field.bits < 32:
            return self._by_its_name(symbol) if symbol.size else (0, Meaning(LITERAL))
        stored = self.linked.read(place, field.width)
        target = (stored - field.formula(0, place)) % (1 << field.bits)
        own_offset = relocation.addend if symbol.type == STT_SECTION else 0
        value = target - relocation.addend
        if owner := self.globals.at(value + own_offset):
            return value, the_global(owner)
        size = max(home.entry_size, 1)
        if home.flags & SHF_STRINGS:
            offset = symbol.value + own_offset
            size += max(home.data.find(bytes(size), offset) - offset, 0)
        return value, Meaning(LITERAL, range(value + own_offset, value + own_offset + size))

    def _holds(self, place: int, field: Field, target: int) -> bool:
        value = field.extract(self.linked.read(place, field.width))
        return (value - field.formula(target, place)) % (1 << field.bits) == 0

    def _reference(self, place: int, relocation: Relocation, in_code: bool, value: int,
                   meaning: Meaning) -> Reference:
        machine, target = self.linked.machine, value + relocation.addend
        field = FIELDS[machine][relocation.type]
        if not field:
            if meaning is not UNKNOWN:
                self._in_got[value] = meaning
            for relaxed, bias in RELAXED if machine == EM_X86_64 else []:
                if self._holds(place, relaxed, target + bias):
                    return Reference(place, relaxed, target + bias, value, True, meaning)
            return Reference(place, None, target, value, True, meaning)
        if place in self.linked.bound_at_load:
            return Reference(place, None, target, target, True, meaning)
        if field.bits <= 12:
            place += veneer_distance(self.linked.read(place, 4))
        if (meaning.owner or meaning.section) and not self._holds(place, field, target):
            raise ValueError(f"the field at {place:#x} does not hold the address of {meaning.name}")
        if machine != EM_X86_64:
            is_taken = relocation.type not in AARCH64_NOT_TAKEN
            return Reference(place, field, target, target, is_taken, meaning)
        if not in_code or relocation.type != X86_64_PC32:
            return Reference(place, field, target, target, True, meaning)
        instruction = self.code.instruction_at(place)
        return Reference(place, field, target, target + max(instruction.stop - place, 4),
                         not self.code.is_direct_access(instruction), meaning)
