"""Where a linked file's instructions start, and which x86-64 ones access a fixed address."""

import hashlib
import json
import os
import re
import subprocess
from bisect import bisect_right
from pathlib import Path

from .elf import EM_X86_64, Elf

INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\t(.*)", re.MULTILINE)
LEA = re.compile(r"\blea[wlq]? ")


def disassemble(path: Path) -> tuple[list[int], list[int]]:
    listing = subprocess.run(["objdump", "-dz", "--no-show-raw-insn", path], check=True,
                             stdout=subprocess.PIPE, text=True).stdout
    starts, direct = [], []
    for address, text in INSTRUCTION.findall(listing):
        starts.append(int(address, 16))
        if "(%rip)" in text and not LEA.search(text):
            direct.append(starts[-1])
    return sorted(starts), direct


def cached_disassembly(path: Path, cache: Path) -> tuple[list[int], list[int]]:
    key = hashlib.sha256(path.read_bytes() + Path(__file__).read_bytes()).hexdigest()
    kept = cache / f"{key}.json"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(disassemble(path)))
        partial.rename(kept)
    starts, direct = json.loads(kept.read_text())
    return starts, direct


class Code:
    def __init__(self, linked: Elf, path: Path, cache: Path | None) -> None:
        self._starts: list[int] = []
        direct: list[int] = []
        if linked.machine == EM_X86_64:
            self._starts, direct = cached_disassembly(path, cache) if cache else disassemble(path)
        self._direct = set(direct)

    def instruction_at(self, address: int) -> range:
        if not self._starts:
            return range(address & ~3, (address & ~3) + 4)
        index = bisect_right(self._starts, address)
        if not 0 < index < len(self._starts):
            return range(address, address)
        return range(self._starts[index - 1], self._starts[index])

    def is_direct_access(self, instruction: range) -> bool:
        return instruction.start in self._direct
