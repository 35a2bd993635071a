"""Which of a program's globals its source declares as arrays, from a build with DWARF."""

from pathlib import Path

from elftools.dwarf.die import DIE  # type: ignore[import]
from elftools.elf.elffile import ELFFile  # type: ignore[import]

from .elf import Symbol

TRANSPARENT = {"DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type"}
DW_OP_ADDR = 3


def declaration(variable: DIE) -> DIE:
    if "DW_AT_specification" in variable.attributes:
        return variable.get_DIE_from_attribute("DW_AT_specification")
    return variable


def is_array(die: DIE) -> bool:
    while "DW_AT_type" in die.attributes:
        die = die.get_DIE_from_attribute("DW_AT_type")
        if die.tag not in TRANSPARENT:
            return bool(die.tag == "DW_TAG_array_type")
    return False


def array_addresses(path: Path) -> set[int]:
    """Leaves out what the compiler declares itself, such as __func__."""
    found = set()
    with path.open("rb") as stream:
        for unit in ELFFile(stream).get_dwarf_info().iter_CUs():
            for die in unit.iter_DIEs():
                location = die.attributes.get("DW_AT_location")
                if (die.tag == "DW_TAG_variable" and location and location.form == "DW_FORM_exprloc"
                        and location.value[0] == DW_OP_ADDR and is_array(declaration(die))
                        and "DW_AT_artificial" not in die.attributes):
                    found.add(int.from_bytes(location.value[1:9], "little"))
    return found


def identity(symbol: Symbol) -> str:
    """The same in every build: gcc calls a local static NAME.N, and clang FUNCTION.NAME."""
    words = [word for word in symbol.name.split(".") if not word.isdigit()]
    return f"{words[-1]}:{symbol.size}"
