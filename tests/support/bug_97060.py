"""Giving a compiled file the defect of GCC bug 97060: prototypes with no DW_AT_declaration."""

import re
import shutil

from .dwarf_writer import DW
from .running import run

DECLARATION_FLAG = (DW["AT_declaration"], DW["FORM_flag_present"])


def declaration_flags(table):
    """Where the abbreviations of subprograms name DW_AT_declaration."""
    numbers = re.finditer(rb"[\x80-\xff]*[\x00-\x7f]", table)

    def value(number):
        return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(number[0]))

    for code in numbers:
        if value(code) == 0:
            continue
        tag, _has_children = value(next(numbers)), next(numbers)
        for name in numbers:
            attribute = value(name), value(next(numbers))
            if attribute == (0, 0):
                break
            if attribute[1] == DW["FORM_implicit_const"]:
                next(numbers)
            if tag == DW["TAG_subprogram"] and attribute == DECLARATION_FLAG:
                yield name.start()


def unmark_declarations(source, copy):
    """Copies a file whose debug sections are not compressed, and gives the copy's path.

    The flag takes no room in a DIE, so giving it a meaningless name keeps every offset valid.
    """
    sections = run("readelf", "-SW", source).lines
    (fields,) = (line.split("]")[1].split() for line in sections if " .debug_abbrev " in line)
    start, size = int(fields[3], 16), int(fields[4], 16)
    shutil.copy(source, copy)
    with open(copy, "r+b") as file:
        file.seek(start)
        table = bytearray(file.read(size))
        places = list(declaration_flags(bytes(table)))
        assert places, f"{source} has no prototypes"
        for place in places:
            table[place] = DW["AT_mutable"]
        file.seek(start)
        file.write(table)
    return copy
