"""How each relocation type stores an address, from the x86-64 and AArch64 psABI documents."""

from typing import Callable, NamedTuple

from .elf import EM_AARCH64, EM_X86_64


class Field(NamedTuple):
    width: int  # Bytes to read.
    bits: int  # Of the value, which is compared modulo that size.
    formula: Callable[[int, int], int]  # (symbol + addend, place) -> value
    extract: Callable[[int], int] = lambda word: word


def absolute(width: int) -> Field:
    return Field(width, 8 * width, lambda target, place: target)


def relative(width: int) -> Field:
    return Field(width, 8 * width, lambda target, place: target - place)


def low_part(shift: int) -> Field:
    return Field(4, 12 - shift, lambda target, place: target >> shift, lambda word: word >> 10)


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def adr_immediate(word: int) -> int:
    return (word >> 5 & 0x7FFFF) << 2 | word >> 29 & 3


def page_distance(word: int) -> int:
    """For erratum 843419, an adrp at the end of a page may become an adr of its page."""
    return adr_immediate(word) if word >> 31 else (signed(adr_immediate(word), 21) + 0xFFF) >> 12


def veneer_distance(word: int) -> int:
    """For the same erratum, an access may move to a veneer and leave a jump in its place."""
    return 4 * signed(word, 26) if word >> 26 == 0b000101 else 0


PAGE = Field(4, 21, lambda target, place: (target >> 12) - (place >> 12), page_distance)

# None marks a type that holds no global's address: calls, thread-local forms, and the unrelaxed
# ways to a GOT slot, whose content is judged instead. Any type not listed is an error.
FIELDS: dict[int, dict[int, Field | None]] = {
    EM_X86_64: {
        1: absolute(8), 2: relative(4), 4: relative(4), 10: absolute(4), 11: absolute(4),
        24: relative(8), **dict.fromkeys([0, 9, 26, 34, 35, 41, 42, *range(16, 24)]),
    },
    EM_AARCH64: {
        257: absolute(8), 258: absolute(4), 260: relative(8), 261: relative(4),
        274: Field(4, 21, lambda target, place: target - place, adr_immediate), 275: PAGE,
        277: low_part(0), 278: low_part(0), 284: low_part(1), 285: low_part(2), 286: low_part(3),
        299: low_part(4), **dict.fromkeys([279, 280, 282, 283, 311, 312, 313, *range(512, 574)]),
    },
}

THROUGH_GOT = {EM_X86_64: {9, 41, 42}, EM_AARCH64: {311, 312, 313}}
# On x86-64 a linker may turn a load from the GOT into either of these, with this added addend.
RELAXED = [(relative(4), 0), (absolute(4), 4)]

X86_64_PC32 = 2
# An adrp, and the loads and stores that add an address's low part, leave no address in a register.
AARCH64_NOT_TAKEN = {275, 278, 284, 285, 286, 299}
