"""Moves a file's program headers to a new last load with spare slots, as ROCm's kpack does."""
import struct
import sys

PT_LOAD, PT_PHDR, PAGE, ENTRY = 1, 6, 4096, struct.Struct("<IIQQQQQQ")

with open(sys.argv[1], "r+b") as file:
    data = bytearray(file.read())
    (start,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
    table = list(ENTRY.iter_unpack(data[start:start + count * ENTRY.size]))
    top = max(entry[3] + entry[6] for entry in table if entry[0] == PT_LOAD)
    offset, address = len(data) + -len(data) % PAGE, top + -top % PAGE
    size, room = (count + 1) * ENTRY.size, (count + 2) * ENTRY.size
    table.append((PT_LOAD, 4, offset, address, address, room, room, PAGE))
    if table[0][0] == PT_PHDR:
        table[0] = (PT_PHDR, 4, offset, address, address, size, size, 8)
    struct.pack_into("<Q", data, 32, offset)
    struct.pack_into("<H", data, 56, count + 1)
    file.seek(0)
    file.write(data.ljust(offset, b"\0"))
    file.write(b"".join(ENTRY.pack(*entry) for entry in table).ljust(room, b"\0"))
