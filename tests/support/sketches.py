"""A function sketched in x86-64 assembly, for shapes that no compiler gives on demand.

Each line has an owner, a source line and an instruction. The owner is "." for caller(), which is
declared on line 20, or a letter for one copy of callee(), which is declared on line 1. ROW is a
statement row with no instruction; on line 1 it is GCC's entry row. Words after "<-" tag the
instruction with what a test expects there.

    . 21  test %edi, %edi
    a  1  ROW
    a  2  call use      <- entry
"""

import re
from collections import defaultdict

from .dwarf_writer import DW
from .programs import symbol_addresses
from .running import run

PRODUCERS = {"gcc": "GNU C17 12.2.0 -O2", "clang": "clang version 14.0.6"}
LINE = re.compile(r" *(\S) +(\d+) +(.*?) *(?:<- (.*))?")
DIRECTIVES = {"string": ".asciz", "addr": ".quad", "data1": ".byte", "ref4": ".long"}
DIRECTIVES["sec_offset"] = ".long"


class Dies:
    """Assembly for one unit of DWARF 4, in which each DIE has an abbreviation of its own."""

    def __init__(self):
        self.info, self.abbreviations, self.ranges = [], [], []

    def add(self, tag, has_children=False, **attributes):
        code = len(self.abbreviations) + 1
        pairs = "".join(f"{DW['AT_' + n]}, {DW['FORM_' + f]}, " for n, (f, _) in attributes.items())
        self.abbreviations.append(f".uleb128 {code}, {DW['TAG_' + tag]}, {has_children:d}, {pairs}0, 0")
        self.info += [f".Ldie{code}: .uleb128 {code}"]
        self.info += [f"{DIRECTIVES[form]} {value}" for form, value in attributes.values()]
        return ("ref4", f".Ldie{code} - .Lunit")

    def add_ranges(self, ranges):
        label = f".Lranges{len(self.ranges)}"
        self.ranges += [f"{label}: .quad -1, 0", *(f".quad {a}, {b}" for a, b in ranges), ".quad 0, 0"]
        return ("sec_offset", label)

    def sections(self):
        header = [".Lunit: .long .Lend - .Lunit - 4", ".short 4", ".long 0", ".byte 8"]
        return [
            *[".section .debug_info", *header, *self.info, ".byte 0, 0", ".Lend:"],
            *[".section .debug_abbrev", *self.abbreviations, ".byte 0"],
            *[".section .debug_ranges", *self.ranges],
        ]


def describe(compiler, ranges, entries):
    def declared(name, line):
        place = {"decl_file": 1, "decl_line": line, "decl_column": 5}
        return {"name": ("string", f'"{name}"')} | {k: ("data1", v) for k, v in place.items()}

    dies = Dies()
    code = {"low_pc": ("addr", "caller"), "high_pc": ("addr", "use")}
    unit = {"name": ("string", '"a.c"'), "producer": ("string", f'"{PRODUCERS[compiler]}"')}
    unit |= {"language": ("data1", DW["LANG_C99"]), "stmt_list": ("sec_offset", 0)}
    dies.add("compile_unit", True, **unit, **code)
    origin = dies.add("subprogram", **declared("callee", 1), inline=("data1", 1))
    dies.add("subprogram", True, **declared("caller", 20), **code)
    for number, copy in enumerate(sorted((ranges.keys() | entries.keys()) - {"."})):
        call = {"call_file": ("data1", 1), "call_line": ("data1", 30 + number)}
        call |= entries.get(copy, {}) | {"ranges": dies.add_ranges(ranges[copy])}
        dies.add("inlined_subroutine", abstract_origin=origin, **call)
    return dies.sections()


def assemble(folder, compiler, sketch):
    """Gives the program, and a sorted list of (address, tag). Copy a is called on line 30."""
    text = ['.file 1 "a.c"', ".type caller, @function", "caller:"]
    ranges, entries, tags, view = defaultdict(list), {}, [], 0
    for number, source in enumerate(sketch.strip().splitlines()):
        owner, line, code, expected = LINE.fullmatch(source).groups()
        is_entry_row = (code, line) == ("ROW", "1")
        text += [f"at{number}: .loc 1 {line} {5 if is_entry_row else 9}"]
        if is_entry_row:
            entry = {"entry_pc": ("addr", f"at{number}"), "GNU_entry_view": ("data1", view)}
            entries.setdefault(owner, entry)
        view = view + 1 if code == "ROW" else 0
        if code != "ROW":
            text += [code, f".Lafter{number}:"]
            ranges[owner].append((f"at{number}", f".Lafter{number}"))
        tags += [(f"at{number}", tag) for tag in (expected or "").split()]
    text += [".size caller, . - caller", ".globl use", ".type use, @function", "use: ret"]
    (folder / "sketch.s").write_text("\n".join([*text, *describe(compiler, ranges, entries), ""]))
    program = folder / "sketch"
    run(compiler, "-nostdlib", "-static", "-Wl,-e,use", folder / "sketch.s", "-o", program)
    addresses = symbol_addresses(program)
    run("objcopy", "--wildcard", "--strip-symbol=at*", program)
    return program, sorted((addresses[label], tag) for label, tag in tags)
