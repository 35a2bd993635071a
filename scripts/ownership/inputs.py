"""Where each input section of a link went, from GNU ld's map and the objects that it names."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, NamedTuple

from .elf import SHF_ALLOC, SHF_MERGE, SHF_TLS, SHT_NOBITS, Elf, Section, Symbol, archive_members
from .ranges import RangeMap, gaps

MAP_ENTRY = re.compile(r"^ (\S+)\s+0x([0-9a-f]+) +0x([0-9a-f]+) (\S.*(?:\.o|\(\S+\)))$",
                       re.MULTILINE)


@dataclass(eq=False)
class InputSection:
    name: str  # As a linker prints it: FILE(SECTION).
    extent: range
    alignment: int
    globals: list[Symbol]  # The linked file's.
    unnamed: list[range]  # What those leave: padding, jump tables, assembly without sizes.

    @property
    def only_global(self) -> Symbol | None:
        """The global that fills it, as with -fdata-sections."""
        return next((s for s in self.globals[:1] if s.extent == self.extent), None)


class Input(NamedTuple):
    file: Elf
    placed: dict[int, InputSection]  # By index, without those discarded, merged or edited.


def objects(labels: list[str]) -> Iterator[tuple[str, Elf]]:
    """A label is an object's path, or ARCHIVE(MEMBER)."""
    wanted = set(labels)
    for path in dict.fromkeys(re.sub(r"\(\S+\)$", "", label) for label in labels):
        content = Path(path).read_bytes()
        if not content.startswith(b"!<arch>\n"):
            yield path, Elf(content)
            continue
        for name, member in archive_members(content):
            if f"{path}({name})" in wanted:
                yield f"{path}({name})", Elf(member)


def keeps_offsets(section: Section) -> bool:
    """The linker merges constants, edits unwind tables, and gives .tbss no addresses."""
    if section.flags & SHF_TLS and section.type == SHT_NOBITS:
        return False
    return section.flags & (SHF_ALLOC | SHF_MERGE) == SHF_ALLOC and section.name != ".eh_frame"


def read_inputs(link_map: str, linked_globals: RangeMap[Symbol]) -> list[Input]:
    # Neither members nor sections have unique names. Those that share one keep their order.
    starts: dict[tuple[str, str, int], deque[int]] = defaultdict(deque)
    for name, address, size, label in MAP_ENTRY.findall(link_map.partition("\nLinker script")[2]):
        starts[label, name, int(size, 16)].append(int(address, 16))
    inputs = []
    for label, file in objects([label for label, _, _ in starts]):
        placed = {}
        for index, section in enumerate(file.sections):
            queue = starts.get((label, section.name, section.size))
            if queue and keeps_offsets(section):
                start = queue.popleft()
                extent = range(start, start + section.size)
                members = sorted(linked_globals.meeting(extent), key=lambda s: (s.value, -s.size))
                placed[index] = InputSection(
                    f"{Path(label).name}({section.name})", extent, section.alignment, members,
                    list(gaps(extent, (symbol.extent for symbol in members))))
        inputs.append(Input(file, placed))
    return inputs
