"""Compares a rewritten file with the truth: every field must have moved as its owner did."""

from collections import defaultdict
from itertools import product
from typing import Iterator

from .elf import Elf
from .inputs import InputSection
from .ranges import RangeMap, gaps
from .truth import LITERAL, Meaning, Reference, Truth


class Moves:
    def __init__(self, truth: Truth, output: Elf) -> None:
        self._truth, self._output = truth, output
        values = defaultdict(list)
        for symbol in reversed(output.globals):
            values[symbol.name].append(symbol.value)
        self._shifts: dict[int, int] = {}
        for symbol in truth.linked.globals:  # Statics of one name keep their order in the table.
            if not values[symbol.name]:
                raise ValueError(f"the rewritten file has lost the symbol {symbol.name}")
            self._shifts[symbol.value] = values[symbol.name].pop() - symbol.value
        # The ABI note has a symbol, and is carried with the loader's other tables.
        notes = {symbol.value for symbol in truth.linked.globals if symbol.name == "__abi_tag"}
        self.count = sum(bool(shift) for at, shift in self._shifts.items() if at not in notes)
        fields = (range(r.place, r.place + r.field.width) for r in truth.references if r.field)
        self._fields = RangeMap((field, field) for field in fields)
        # The sections that moved whole, with their unnamed bytes.
        self._carried = {section: shift for section in truth.sections
                         if (shift := self._common_shift(section))
                         and self._has_unnamed_bytes_at(section, shift)}
        # What has no symbol moved as the first field that means it did, if its bytes are there.
        self._literals: RangeMap[int] = RangeMap([])
        for reference in truth.references:
            home = reference.meaning.section
            if (home and not home.globals and home not in self._carried
                    and (shift := self._seen_shift(reference))
                    and self._has_unnamed_bytes_at(home, shift)):
                self._carried[home] = shift
        self._literals = RangeMap(self._moved_literals())

    def _seen_shift(self, reference: Reference) -> int:
        place, field, target = reference.place, reference.field, reference.target
        if not field or field.bits < 32:
            return 0
        now = place + self.shift_at(place)
        change = (field.extract(self._output.read(now, field.width))
                  - field.extract(self._truth.linked.read(place, field.width)))
        return (change - field.formula(target, now) + field.formula(target, place)) % (1 << 32)

    def _moved_literals(self) -> Iterator[tuple[range, int]]:
        """Literals that share bytes must move together, or equal pointers would differ."""
        references = [r for r in self._truth.references
                      if r.meaning.name == LITERAL and r.meaning.extent]
        end = 0
        for reference in sorted(references, key=lambda r: r.meaning.extent.start):
            extent = reference.meaning.extent
            if extent.start < end:
                continue
            end, shift = extent.stop, self._seen_shift(reference)
            if shift and (self._truth.linked.bytes_at(extent.start, len(extent))
                          == self._output.bytes_at(extent.start + shift, len(extent))):
                yield extent, shift

    def shift_at(self, address: int) -> int:
        """How far the byte at an address moved."""
        if symbol := self._truth.globals.at(address):
            return self._shifts[symbol.value]
        if shift := self._literals.at(address):
            return shift
        section = self._truth.section_at(address)
        if section and section in self._truth.indivisible:
            return self._carried.get(section, 0)
        return 0

    def wrong(self) -> Iterator[str]:
        for section in self._truth.sections:
            yield from self._wrong_in_section(section)
        for reference in self._truth.references:
            if not self._follows(reference):
                meaning = reference.meaning
                offset = f"{reference.address - meaning.extent.start:+}" if meaning.extent else ""
                yield (f"the field at {reference.place:#x} means {meaning.name}{offset}, "
                       "but did not follow it")

    def _common_shift(self, section: InputSection) -> int | None:
        shifts = {self._shifts[symbol.value]
                  for symbol in self._truth.reached_by_section(section)} or {0}
        return shifts.pop() if len(shifts) == 1 else None

    def _has_unnamed_bytes_at(self, section: InputSection, shift: int) -> bool:
        """Zeros show nothing. A field need only be there: its value is judged as a reference."""
        for span in section.unnamed:
            fields = list(self._fields.meeting(span))
            if any(self._truth.linked.read(field.start, len(field))
                   and not self._output.read(field.start + shift, len(field)) for field in fields):
                return False
            for piece in gaps(span, fields):
                before = self._truth.linked.bytes_at(piece.start, len(piece))
                if any(before) and before != self._output.bytes_at(piece.start + shift, len(piece)):
                    return False
        return True

    def _wrong_in_section(self, section: InputSection) -> Iterator[str]:
        if (section in self._truth.indivisible and section not in self._carried
                and self._common_shift(section) != 0):
            yield f"parts of {section.name} moved apart, though an address may mean any of them"
        for symbol in section.globals:
            if self._shifts[symbol.value] % section.alignment:
                yield f"{symbol.name} changed its address modulo {section.alignment}"

    def _possible_shifts(self, address: int) -> set[int]:
        """Unnamed bytes that are free to stay behind may also have come along."""
        section = self._truth.section_at(address)
        if section and section in self._carried:
            return {self.shift_at(address), self._carried[section]}
        return {self.shift_at(address)}

    def _wanted_shifts(self, reference: Reference) -> set[int]:
        meaning = reference.meaning
        if meaning.owner:
            return {self._shifts[meaning.owner.value]}
        if meaning.section and meaning.section in self._truth.indivisible:
            # If that section was divided, it is counted once, and not for each reference.
            return {self._shifts[symbol.value] for symbol in meaning.section.globals} | {
                self._carried.get(meaning.section, 0)}
        if meaning.section:
            return self._possible_shifts(reference.address)
        return self._possible_shifts(meaning.extent.start) if meaning.extent else {0}

    def _follows(self, reference: Reference) -> bool:
        place, field, target = reference.place, reference.field, reference.target
        # A field that holds half of an address does not tell which literal it means.
        if not field or reference.meaning == Meaning(LITERAL):
            return True
        before = field.extract(self._truth.linked.read(place, field.width))
        for own, wanted in product(self._possible_shifts(place), self._wanted_shifts(reference)):
            change = field.extract(self._output.read(place + own, field.width)) - before
            due = field.formula(target + wanted, place + own) - field.formula(target, place)
            if (change - due) % (1 << field.bits) == 0:
                return True
        return False
