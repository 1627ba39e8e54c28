"""Writing DWARF from a tree of DIEs, for defects and formats that no compiler gives on demand.

    origin = Die("subprogram", name="f", decl_file=1, decl_line=3, inline=1)
    copy = Die("subprogram", abstract_origin=origin, low_pc=TEXT, high_pc=16)
    unit = Unit(origin, copy, files=["a.c"], lines=[sequence(TEXT, 16, (0, 3), (4, 5))])
    write_program(path, unit, symbols=[Symbol("f", TEXT, 16)])

An attribute's form follows from its value: a string, True, a number, a DIE, bytes for an
expression, or a list of (low, high) ranges or of (low, high, expression) locations. None leaves
the attribute out, and Form("data4", 7) chooses the form.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from .elf_writer import TEXT, X86_64, Strings, write_elf

DW = {
    name: int(value, 0)
    for name, value in re.findall(
        r"\bDW_(\w+)\s*=\s*(0x[0-9a-fA-F]+|\d+)", Path("/usr/include/dwarf.h").read_text()
    )
}
PRODUCER = "GNU C17 12.2.0 -O2"
STANDARD_OPCODE_LENGTHS = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])


def uleb(value):
    rest = value >> 7
    return bytes([value & 0x7F | 0x80]) + uleb(rest) if rest else bytes([value])


def sleb(value):
    if -0x40 <= value < 0x40:
        return bytes([value & 0x7F])
    return bytes([value & 0x7F | 0x80]) + sleb(value >> 7)


def codes(*names):
    return bytes(DW[name] for name in names)


def string(text):
    return text.encode(errors="surrogateescape") + b"\0"


@dataclass
class Form:
    """A value in a chosen form. A number is written as it is, also for a reference or a list."""

    name: str
    value: object = None


class Die:
    """`attributes` may be changed until it is written. `offset` is set then."""

    def __init__(self, tag, *children, **attributes):
        self.tag, self.children, self.attributes = tag, list(children), attributes
        self.unit = self.offset = None

    def walk(self):
        """Each DIE in file order, and None at the end of each list of children."""
        pending = [self]
        while pending:
            die = pending.pop()
            yield die
            if die and die.children:
                pending += [None, *reversed(die.children)]


@dataclass
class Row:
    offset: int
    line: int
    file: int = 1
    is_statement: bool = True


def sequence(start, size, *rows):
    """Line rows for `size` bytes of code. Each row is a tuple of the fields of Row."""
    return start, size, [Row(*row) for row in rows]


class Unit(Die):
    """Files count from 1 in every version. The unit's ranges default to those of its lines."""

    def __init__(self, *children, version=5, offset_size=4, files=("a.c",), lines=(), **attributes):
        ranges = [(start, start + size) for start, size, _ in lines]
        defaults = {"name": files[0], "comp_dir": "/src", "producer": PRODUCER}
        defaults |= {"language": DW["LANG_C99"], "low_pc": 0, "ranges": ranges or None}
        super().__init__("compile_unit", *children, **defaults | attributes)
        self.version, self.offset_size, self.files, self.lines = version, offset_size, files, lines
        self.start = None


class Writer:
    def __init__(self, machine):
        self.machine = machine
        self.sections = defaultdict(bytearray, str=Strings())
        self.unit = None

    def number(self, value, size):
        return (value % 256**size).to_bytes(size, self.machine.byte_order)

    def address(self, value):
        return self.number(value, self.machine.address_size)

    def offset(self, value):
        return self.number(value, self.unit.offset_size)

    def with_length(self, body):
        return (b"\xff" * 4 if self.unit.offset_size == 8 else b"") + self.offset(len(body)) + body

    def append(self, section, data):
        self.sections[section] += data
        return len(self.sections[section]) - len(data)

    def list_offset(self, entries, is_locations):
        """Writes a range list or a location list, and gives its offset."""
        is_new = self.unit.version >= 5
        body = b""
        for low, high, *rest in entries:
            if is_new:
                body += codes("LLE_start_end" if is_locations else "RLE_start_end")
            body += self.address(low) + self.address(high)
            for expression in rest:
                body += uleb(len(expression)) if is_new else self.number(len(expression), 2)
                body += expression
        if not is_new:
            base = self.address(-1) + self.address(0)
            return self.append(
                "loc" if is_locations else "ranges", base + body + self.address(0) * 2
            )
        body += b"\0"
        header = self.number(5, 2) + bytes([self.machine.address_size, 0]) + self.number(0, 4)
        table = self.with_length(header + body)
        start = self.append("loclists" if is_locations else "rnglists", table)
        return start + len(table) - len(body)

    def file_table(self):
        folder, files = self.unit.attributes["comp_dir"] or "", self.unit.files
        if self.unit.version < 5:
            return b"\0" + b"".join(string(name) + b"\0\0\0" for name in files) + b"\0"
        folders = b"\1" + codes("LNCT_path", "FORM_string") + b"\1" + string(folder)
        layout = b"\2" + codes("LNCT_path", "FORM_string", "LNCT_directory_index", "FORM_udata")
        entries = [string(name) + b"\0" for name in (files[0], *files)]
        return folders + layout + uleb(len(entries)) + b"".join(entries)

    def line_sequence(self, start, size, rows):
        def extended(name, operand=b""):
            return b"\0" + uleb(1 + len(operand)) + codes(name) + operand

        program, last = extended("LNE_set_address", self.address(start)), Row(0, 1)
        for row in rows:
            if row.offset != last.offset:
                program += codes("LNS_advance_pc") + uleb(row.offset - last.offset)
            if row.is_statement != last.is_statement:
                program += codes("LNS_negate_stmt")
            program += codes("LNS_advance_line") + sleb(row.line - last.line)
            program += codes("LNS_set_file") + uleb(row.file) + codes("LNS_copy")
            last = row
        program += codes("LNS_advance_pc") + uleb(size - last.offset)
        return program + extended("LNE_end_sequence")

    def line_program(self):
        version = self.unit.version
        instruction_sizes = b"\1\1" if version >= 4 else b"\1"
        is_statement, line_base, line_range = 1, 0, 1
        opcode_base = len(STANDARD_OPCODE_LENGTHS) + 1
        header = instruction_sizes + bytes([is_statement, line_base, line_range, opcode_base])
        header += STANDARD_OPCODE_LENGTHS + self.file_table()
        body = self.number(version, 2)
        body += bytes([self.machine.address_size, 0]) if version >= 5 else b""
        body += self.offset(len(header)) + header
        body += b"".join(self.line_sequence(*lines) for lines in self.unit.lines)
        return self.append("line", self.with_length(body))

    def section_offset(self, value):
        is_new = self.unit.version >= 4
        return Form("sec_offset" if is_new else f"data{self.unit.offset_size}", value)

    def choose_form(self, die, name, value):
        is_new = self.unit.version >= 4
        match value:
            case Form():
                return value
            case True:
                return Form("flag_present") if is_new else Form("flag", 1)
            case str():
                return Form("strp", value)
            case Die():
                return Form("ref4" if value.unit is self.unit else "ref_addr", value)
            case bytes():
                return Form("exprloc" if is_new else "block", value)
            case list():
                return self.section_offset(self.list_offset(value, name != "ranges"))
        if name == "high_pc" and not is_new:
            return Form("addr", die.attributes["low_pc"] + value)
        return Form("addr" if name.endswith("_pc") and name != "high_pc" else "udata", value)

    def size_of(self, form):
        if form == "addr" or (form == "ref_addr" and self.unit.version == 2):
            return self.machine.address_size
        if form in ("ref_addr", "sec_offset", "strp", "GNU_ref_alt", "GNU_strp_alt"):
            return self.unit.offset_size
        return 1 if form == "flag" else int(re.search(r"\d+", form)[0])

    def encode(self, form):
        match form.name, form.value:
            case "flag_present", _:
                return b""
            case "string", text:
                return string(text)
            case "strp", str(text):
                return self.offset(self.sections["str"].add(text))
            case (("udata" | "loclistx" | "rnglistx"), value):
                return uleb(value)
            case "sdata", value:
                return sleb(value)
            case (("exprloc" | "block"), data):
                return uleb(len(data)) + data
            case name, Die() as target:
                base = 0 if name == "ref_addr" else self.unit.start
                return self.number((target.offset or 0) - base, self.size_of(name))
            case name, value:
                return self.number(value, self.size_of(name))

    def unit_header(self):
        version, size = self.number(self.unit.version, 2), bytes([self.machine.address_size])
        abbreviations = self.offset(len(self.sections["abbrev"]))
        if self.unit.version < 5:
            return version + abbreviations + size
        kind = "UT_partial" if self.unit.tag == "partial_unit" else "UT_compile"
        return version + codes(kind) + size + abbreviations

    def write_unit(self, unit):
        self.unit, unit.start = unit, len(self.sections["info"])
        body, shapes = bytearray(self.unit_header()), {}
        body_start = unit.start + len(self.with_length(b""))
        implied = {"stmt_list": self.section_offset(self.line_program())}
        for die in unit.walk():
            if not die:
                body += b"\0"
                continue
            die.offset = body_start + len(body)
            shape, values = uleb(DW[f"TAG_{die.tag}"]) + bytes([bool(die.children)]), b""
            for name, value in ((implied if die is unit else {}) | die.attributes).items():
                if value is not None:
                    form = self.choose_form(die, name, value)
                    shape += uleb(DW[f"AT_{name}"]) + uleb(DW[f"FORM_{form.name}"])
                    values += self.encode(form)
            body += uleb(shapes.setdefault(shape, len(shapes) + 1)) + values
        self.append("info", self.with_length(body))
        table = (uleb(code) + shape + b"\0\0" for shape, code in shapes.items())
        self.append("abbrev", b"".join(table) + b"\0")

    def write_aranges(self, unit):
        self.unit, size = unit, self.machine.address_size
        body = self.number(2, 2) + self.offset(unit.start) + bytes([size, 0])
        body += bytes(-len(self.with_length(body)) % (2 * size))
        for start, length, _ in (*unit.lines, (0, 0, None)):
            body += self.address(start) + self.address(length)
        self.append("aranges", self.with_length(body))


def debug_sections(*units, machine=X86_64, aranges=None):
    """{".debug_info": bytearray, ...}. `aranges` names the units to list; all by default."""
    for unit in units:
        for die in filter(None, unit.walk()):
            die.unit = unit
    # The first pass finds the offsets that forward references need.
    for _ in range(2):
        writer = Writer(machine)
        for unit in units:
            writer.write_unit(unit)
    for unit in units if aranges is None else aranges:
        writer.write_aranges(unit)
    return {f".debug_{name}": data for name, data in writer.sections.items()}


def write_program(path, *units, symbols=(), machine=X86_64, aranges=None, text=TEXT):
    sections = debug_sections(*units, machine=machine, aranges=aranges)
    return write_elf(path, sections, symbols, machine, text)
