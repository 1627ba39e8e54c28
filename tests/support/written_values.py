"""Programs with one variable, whose location is written by hand."""

from .dwarf_writer import DW, Die, Unit, codes, sequence, sleb, uleb, write_program
from .elf_writer import TEXT, X86_64, Symbol

RDI, RSI = codes("OP_reg5"), codes("OP_reg4")
VALUE = codes("OP_stack_value")
ENTRY_RDI = codes("OP_entry_value") + uleb(1) + RDI + VALUE


def integer(size=4, encoding="ATE_signed"):
    return Die("base_type", name="int", byte_size=size, encoding=DW[encoding])


def based(register, offset):
    return codes(f"OP_breg{register}") + sleb(offset)


def shifted(count, operation):
    return codes("OP_constu") + uleb(count) + codes(operation)


def piece(size):
    return codes("OP_piece") + uleb(size)


def program_with(folder, kind, *types, machine=X86_64, version=5, **attributes):
    """A function f of 16 bytes, with a variable v."""
    variable = Die("variable", name="v", type=kind, **attributes)
    function = Die(
        "subprogram", variable, name="f", decl_file=1, decl_line=3, low_pc=TEXT, high_pc=16
    )
    unit = Unit(
        kind, *types, function, version=version, lines=[sequence(TEXT, 16, (0, 3), (4, 4), (8, 5))]
    )
    write_program(folder / "prog", unit, symbols=[Symbol("f", TEXT, 16)], machine=machine)
    return folder / "prog"


def truncated(a, b):
    """C's quotient."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


A, B = based(5, 0), based(4, 0)
SMALLER = A + B + codes("OP_over", "OP_over", "OP_lt", "OP_bra") + b"\1\0" + codes("OP_swap", "OP_drop")

# Expressions of %di and %si, each with what the standard says that it computes.
COMPUTED = {
    "sum": (A + B + codes("OP_plus", "OP_plus_uconst") + uleb(7), lambda a, b: a + b + 7),
    "product": (A + B + codes("OP_mul", "OP_neg"), lambda a, b: -a * b),
    "quotient": (A + B + codes("OP_div"), truncated),
    "modulus": (A + codes("OP_lit10", "OP_mod"), lambda a, b: a % 2**64 % 10),
    "bits": (A + B + codes("OP_not", "OP_xor", "OP_lit5", "OP_or"), lambda a, b: (a ^ ~b) | 5),
    "logical": (A + shifted(3, "OP_shr"), lambda a, b: a % 2**64 >> 3),
    "arithmetic": (A + shifted(3, "OP_shra"), lambda a, b: a >> 3),
    "extended": (A + shifted(58, "OP_shl") + shifted(58, "OP_shra"), lambda a, b: (a + 32) % 64 - 32),
    "size": (A + codes("OP_abs"), lambda a, b: abs(a)),
    "at_most": (A + B + codes("OP_le"), lambda a, b: int(a <= b)),
    "above": (A + B + codes("OP_gt"), lambda a, b: int(a > b)),
    "differs": (A + B + codes("OP_ne"), lambda a, b: int(a != b)),
    "smaller": (SMALLER, min),
    "rotated": (A + B + codes("OP_lit1", "OP_rot", "OP_minus", "OP_plus"), lambda a, b: 1 + a - b),
}
