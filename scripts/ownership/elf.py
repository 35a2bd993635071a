"""The parts of an ELF64 little-endian file, and of an archive, that the oracle reads."""

import struct
from bisect import bisect_right
from functools import cached_property
from typing import Iterator, NamedTuple

ET_DYN = 3
EM_X86_64, EM_AARCH64 = 62, 183
STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_SECTION = 0, 1, 2, 3
SHT_RELA, SHT_NOBITS = 4, 8
SHF_ALLOC, SHF_EXECINSTR, SHF_MERGE, SHF_STRINGS, SHF_TLS = 0x2, 0x4, 0x10, 0x20, 0x400
RELATIVE_TYPES = {EM_X86_64: 8, EM_AARCH64: 1027}


class Section(NamedTuple):
    name: str
    type: int
    flags: int
    address: int
    size: int
    info: int
    alignment: int
    entry_size: int
    data: bytes


class Symbol(NamedTuple):
    name: str
    value: int
    size: int
    type: int
    is_local: bool
    section: int

    @property
    def extent(self) -> range:
        return range(self.value, self.value + self.size)


class Relocation(NamedTuple):
    offset: int
    type: int
    symbol: int
    addend: int


def relocations(section: Section) -> Iterator[Relocation]:
    return map(Relocation._make, struct.iter_unpack("<QIIq", section.data))


def string_at(table: bytes, offset: int) -> str:
    return table[offset:table.index(0, offset)].decode(errors="replace")


def archive_members(content: bytes) -> Iterator[tuple[str, bytes]]:
    """The name and content of each object in a GNU archive. Names need not be unique."""
    offset, long_names = 8, b""
    while offset < len(content):
        name, size = content[offset:offset + 16].rstrip(), int(content[offset + 48:offset + 58])
        member = content[offset + 60:offset + 60 + size]
        offset += 60 + size + size % 2
        if name == b"//":
            long_names = member
        elif member.startswith(b"\x7fELF"):
            if name.startswith(b"/"):
                name = long_names[int(name[1:]):].partition(b"\n")[0]
            yield name.decode().removesuffix("/"), member


class Elf:
    def __init__(self, content: bytes) -> None:
        kind, machine, table, count, names_index = struct.unpack_from("<16xHH20xQ12xHH", content)
        if not content.startswith(b"\x7fELF\2\1") or machine not in RELATIVE_TYPES:
            raise ValueError("not an ELF64 file for x86-64 or AArch64")
        self.machine: int = machine
        self.is_x86_pie: bool = (machine, kind) == (EM_X86_64, ET_DYN)
        headers = list(struct.iter_unpack("<IIQQQQIIQQ", content[table:table + 64 * count]))
        start, size = headers[names_index][4:6]
        names = content[start:start + size]
        self.sections = [
            Section(string_at(names, name), kind, flags, address, size, info, max(alignment, 1),
                    entry_size, b"" if kind == SHT_NOBITS else content[start:start + size])
            for name, kind, flags, address, start, size, _, info, alignment, entry_size in headers
        ]
        by_name = {section.name: section.data for section in self.sections}
        names = by_name.get(".strtab", b"")
        self.symbols = [
            Symbol(string_at(names, name).partition("@")[0],
                   value, size, info & 15, info >> 4 == 0, section)
            for name, info, _, section, value, size
            in struct.iter_unpack("<IBBHQQ", by_name.get(".symtab", b""))
        ]

    @cached_property
    def globals(self) -> list[Symbol]:
        """The sized data symbols, in the table's order, but for the labels of literals."""
        return [s for s in self.symbols
                if s.size and s.section and not s.name.startswith(".L")
                and (s.type == STT_OBJECT or self._is_untyped_data(s))]

    def _is_untyped_data(self, symbol: Symbol) -> bool:
        """Assembly may give a table a size and no type."""
        return (symbol.type == STT_NOTYPE and symbol.section < len(self.sections)
                and not self.sections[symbol.section].flags & SHF_EXECINSTR)

    @cached_property
    def _loaded(self) -> list[Section]:
        return sorted((s for s in self.sections if s.flags & SHF_ALLOC and s.data),
                      key=lambda section: section.address)

    @cached_property
    def _addends(self) -> dict[int, int]:
        return {r.offset: r.addend
                for table in self._loaded if table.type == SHT_RELA
                for r in relocations(table) if r.type == RELATIVE_TYPES[self.machine]}

    @cached_property
    def bound_at_load(self) -> set[int]:
        """The slots that the loader fills in by a symbol's name."""
        return {r.offset for table in self._loaded if table.type == SHT_RELA
                for r in relocations(table) if r.symbol}

    def bytes_at(self, address: int, size: int) -> bytes:
        """Fewer than asked for where the file holds none, as in .bss."""
        section = self._loaded[bisect_right(self._loaded, address, key=lambda s: s.address) - 1]
        offset = address - section.address
        return section.data[offset:offset + size] if offset >= 0 else b""

    def read(self, address: int, width: int) -> int:
        """The value at an address once the file is loaded with no bias."""
        if address in self._addends:
            return self._addends[address]
        return int.from_bytes(self.bytes_at(address, width), "little")
