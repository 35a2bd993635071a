"""Compares a PE or thin Mach-O file with its repaired form, as LLVM's tools read the two.

    packed.py BEFORE AFTER RECORDS

The wrappers must be packed, and every fixup, instruction, symbol and export must have followed
them. A checksum or a signature must be right in both files.
"""

import hashlib
import re
import struct
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path

SIZE = 24
MAGICS = (struct.pack("<I", 0x48495046), struct.pack("<I", 0x466243B1))
WRAPPERS = (".hipFatB", ".nvFatBi", "__fatbin")


def run(tool, *arguments):
    done = subprocess.run([f"llvm-{tool}-19", *arguments], capture_output=True, text=True)
    assert done.returncode == 0 and not re.search("warning|error", done.stderr), done.stderr
    return done.stdout


def field(text, name):
    return int(re.search(rf"\b{name}: (\w+)", text)[1], 0)


class Binary:
    def __init__(self, path):
        self.path = path
        self.bytes = Path(path).read_bytes()
        self.is_pe = self.bytes[:2] == b"MZ"
        self.headers = run("readobj", "--file-headers", path)
        self.base = field(self.headers, "ImageBase") if self.is_pe else 0
        names = ("VirtualAddress", "VirtualSize", "PointerToRawData") if self.is_pe else (
            "Address", "Size", "Offset")
        self.sections = []
        for text in run("readobj", "--sections", path).split("Section {")[1:]:
            address, size, offset = (field(text, name) for name in names)
            name = re.search(r"Name: (\S+)", text)[1]
            self.sections.append((name, self.base + address, size, offset))
        (_, self.start, self.size, _), = (s for s in self.sections if s[0] in WRAPPERS)

    def read(self, address, size):
        for _, start, length, offset in self.sections:
            if start <= address < start + length:
                return self.bytes[offset + address - start:][:size]
        raise AssertionError(f"{address:#x} is in no section")

    def word(self, address):
        return int.from_bytes(self.read(address, 8), "little")

    def fixups(self):
        """Each slot, with the address or the name that the loader puts there."""
        if self.is_pe:
            text = run("readobj", "--coff-basereloc", self.path)
            slots = [self.base + int(x, 0) for x in re.findall(r"DIR64\s+Address: (\w+)", text)]
            return [(slot, self.word(slot)) for slot in slots]
        found = []
        text = run("objdump", "--macho", "--dyld-info", "--rebase", "--bind", "--lazy-bind",
                   self.path)
        for row in map(str.split, text.splitlines()):
            if len(row) > 3 and row[2].startswith("0x"):
                slot = int(row[2], 0)
                found.append((slot, self.word(slot) if row[-1] == "pointer" else
                              int(row[-1], 0) if "rebase" in row else row[-1]))
        return found

    def operands(self):
        """Each instruction that forms an address, with that address."""
        found, pages = [], {}
        for line in run("objdump", "-d", "--no-show-raw-insn", self.path).splitlines():
            # At the end of a page, an adr takes the place of an adrp.
            if match := re.search(r"(?:adrp|ff[8c]:\s+adr)\s+(\w+), (0x\w+000)\b", line):
                pages[match[1]] = int(match[2], 0)
            elif match := re.search(r"add\s+\w+, (\w+), #(\w+)", line):
                if match[1] in pages:
                    found.append((line.split()[0], pages.pop(match[1]) + int(match[2], 0)))
            elif match := re.search(r"(?:adr\s+\w+,|%rip.*#) (0x\w+)", line):
                found.append((line.split()[0], int(match[1], 0)))
        return found

    def symbols(self):
        text = run("nm", "-ap", self.path)
        found = [(name, int(x, 16)) for x, name in re.findall(r"^(\w{16}) . (.*)", text, re.M)]
        if self.is_pe:
            exports = re.findall(r"Name: (.*)\s+RVA: (\w+)",
                                 run("readobj", "--coff-exports", self.path))
            return found + [(name, self.base + int(x, 0)) for name, x in exports]
        exports = re.findall(r"^(0x\w+) +(\S+)",
                             run("objdump", "--macho", "--exports-trie", self.path), re.M)
        return found + [(name, int(x, 0)) for x, name in exports]

    def check_pe(self):
        """Windows, unlike wine, loads no image with a gap between its sections."""
        page = field(self.headers, "SectionAlignment")
        ends = [-(-(start + size) // page) * page for _, start, size, _ in self.sections]
        starts = [start for _, start, _, _ in self.sections[1:]]
        assert ends == starts + [self.base + field(self.headers, "SizeOfImage")], self.sections
        at = struct.unpack_from("<I", self.bytes, 0x3C)[0] + 88
        stored, = struct.unpack_from("<I", self.bytes, at)
        rest = self.bytes[:at] + bytes(4) + self.bytes[at + 4:]
        wanted = (int.from_bytes(rest, "little") - 1) % 0xFFFF + 1 + len(rest)
        assert stored in (0, wanted), f"the checksum is {stored:#x}, not {wanted:#x}"
        return stored != 0

    def check_macho(self):
        commands = run("objdump", "--macho", "--private-headers", self.path)
        match = re.search(r"LC_CODE_SIGNATURE\s+cmdsize 16\s+dataoff (\d+)", commands)
        if not match:
            return False
        end = int(match[1])
        directory = self.bytes[end + struct.unpack_from(">I", self.bytes, end + 16)[0]:]
        magic, hashes, count, limit, bits = struct.unpack_from(">I12xI8xII3xB", directory)
        assert magic == 0xFADE0C02 and limit == end and count == -(-end >> bits)
        for i in range(count):
            page = self.bytes[i << bits:min(i + 1 << bits, end)]
            assert directory[hashes + 32 * i:][:32] == hashlib.sha256(page).digest(), i
        return True

    def check_seal(self):
        return self.check_pe() if self.is_pe else self.check_macho()


def same(found, wanted):
    assert found == wanted, [pair for pair in zip_longest(found, wanted) if pair[0] != pair[1]][:9]


def main():
    before, after, count = Binary(sys.argv[1]), Binary(sys.argv[2]), int(sys.argv[3])
    old = [at for at in range(before.start, before.start + before.size, 8)
           if before.read(at, 4) in MAGICS]
    new = [after.start + SIZE * i for i in range(count)]
    moves = {a + i: b + i for a, b in zip(old, new) for i in range(SIZE)}

    def moved(pairs):
        return [(moves.get(left, left), moves.get(right, right)) for left, right in pairs]

    assert len(old) == count and before.size > after.size == SIZE * count
    fixups = after.fixups()
    same(sorted(fixups, key=str), sorted(moved(before.fixups()), key=str))
    same(after.operands(), moved(before.operands()))
    same(after.symbols(), moved(before.symbols()))
    assert after.check_seal() == before.check_seal()

    targets = dict(fixups)
    registered = {address for _, address in after.operands()}
    for was, record in zip(old, new):
        assert after.read(record, 8) == before.read(was, 8) and record in registered
        assert after.read(targets[record + 8], 4) in (b"__CL", b"\x50\xed\x55\xba")
    descriptors = [slot for slot, target in fixups if target in new and
                   after.word(slot + 8) == SIZE]
    assert descriptors and all(after.word(slot + 16) == SIZE for slot in descriptors)


main()
