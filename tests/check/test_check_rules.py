"""Each rule of --check on written DWARF: with the defect, and with its healthy look-alike."""

import pytest
from support.dwarf_writer import DW, Die, Form, Unit, codes, debug_sections, sequence
from support.elf_writer import I386, S390X, TEXT, X86_64, Symbol, write_elf
from support.running import run_dwfind

SIZE = 0x20
SECOND = TEXT + SIZE
IN_RDI = codes("OP_reg5")
SEVERITIES = {
    "error": "unmarked-declaration broken-link inverted-range bad-file-index undecodable-unit "
    "undecodable-list undecodable-lines missing-debug-file",
    "warning": "code-without-address code-without-die instance-outside-parent "
    "entry-outside-function symbol-mismatch discarded-over-live unsupported-unit",
    "note": "folded-function parameter-without-location incomplete-aranges",
}
SEVERITY = {code: severity for severity, names in SEVERITIES.items() for code in names.split()}


def function(name, *children, **attributes):
    defaults = {"name": name, "external": True, "decl_file": 1, "decl_line": 10}
    return Die("subprogram", *children, **defaults | attributes)


class Program:
    """A healthy program to damage: outer(n) with an inlined copy of inner(), then second()."""

    def __init__(self, folder, machine=X86_64, **shape):
        self.path, self.machine = folder / "prog", machine
        self.type = Die("base_type", name="int", byte_size=4, encoding=DW["ATE_signed"])
        self.inner = function("inner", decl_line=3, inline=1, external=None)
        self.copy = Die("inlined_subroutine", abstract_origin=self.inner, call_file=1, call_line=11)
        self.copy.attributes["ranges"] = [(TEXT + 4, TEXT + 8)]
        self.parameter = Die("formal_parameter", name="n", type=self.type, location=IN_RDI)
        self.outer = function("outer", self.parameter, self.copy, low_pc=TEXT, high_pc=SIZE)
        self.second = function("second", decl_line=20, low_pc=SECOND, high_pc=SIZE)
        lines = [sequence(TEXT, 2 * SIZE, (0, 10), (4, 4), (8, 12), (SIZE, 20))]
        self.unit = Unit(self.type, self.inner, self.outer, self.second, lines=lines, **shape)
        self.units = [self.unit]
        self.symbols = [Symbol("outer", TEXT, SIZE), Symbol("second", SECOND, SIZE)]

    def add(self, die):
        self.unit.children.append(die)
        return die

    def sections(self, **options):
        return debug_sections(*self.units, machine=self.machine, **options)

    def check(self, *options, sections=None, status=None):
        sections = self.sections() if sections is None else sections
        write_elf(self.path, sections, self.symbols, self.machine)
        return run_dwfind("--check", "--ignore=no-cfi", self.path, *options, status=status)

    def expect_nothing(self, sections=None):
        assert self.check("--json", "--strict", sections=sections, status=0).records == []

    def expect(self, code, die=None, name=None, words="", sections=None, beside=()):
        """Exactly one finding, apart from those of the rules `beside`."""
        result = self.check("--json", sections=sections, status=int(SEVERITY[code] == "error"))
        (finding,) = (record for record in result.records if record["code"] not in beside)
        assert (finding["code"], finding["severity"]) == (code, SEVERITY[code])
        assert finding["die"] == (die and hex(die.offset))
        assert finding["function"] == name
        assert finding["target"] == str(self.path)
        assert words in finding["message"]


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)


def test_the_rules_are_listed_with_their_severities(dwfind):
    listed = {rule["code"]: rule["severity"] for rule in dwfind("--list-rules", "--json").records}
    assert SEVERITY.items() <= listed.items()


@pytest.mark.parametrize(
    "machine, version, offset_size",
    [(X86_64, 5, 4), (X86_64, 4, 8), (I386, 2, 4), (I386, 3, 4), (S390X, 5, 8), (S390X, 4, 4)],
)
def test_every_format_is_read(tmp_path, machine, version, offset_size):
    program = Program(tmp_path, machine, version=version, offset_size=offset_size)
    program.parameter.attributes["location"] = [(TEXT, TEXT + 4, IN_RDI)]
    program.expect_nothing()
    program.copy.attributes["call_file"] = 2
    program.expect("bad-file-index", program.copy, "inner", "DW_AT_call_file is 2")


def test_unmarked_declaration(program):
    prototype = program.add(function("far", Die("formal_parameter", type=program.type)))
    program.expect("unmarked-declaration", prototype, "far", "97060")
    prototype.attributes["declaration"] = True
    program.expect_nothing()


def test_a_dropped_definition_names_its_parameters(program):
    program.add(function("gone", Die("formal_parameter", name="n", type=program.type)))
    program.expect_nothing()


def test_no_parameters_is_no_evidence_until_the_function_is_defined_elsewhere(program):
    bare = function("elsewhere", decl_line=2)
    program.units.append(Unit(bare, files=["b.h"]))
    program.expect_nothing()
    bare.attributes["name"] = "second"
    program.expect("unmarked-declaration", bare, "second", "a.c:20")


def test_a_definition_with_unnamed_parameters_is_known_by_its_code(program):
    origin = function("second", Die("formal_parameter", type=program.type), decl_line=20)
    program.units.append(Unit(origin))
    program.second.attributes = {"abstract_origin": origin, "low_pc": SECOND, "high_pc": SIZE}
    program.expect_nothing()


def test_cxx_definitions_need_not_name_parameters(program):
    program.unit.attributes["language"] = DW["LANG_C_plus_plus"]
    unnamed = Die("formal_parameter", type=program.type)
    bare = program.add(function("f", unnamed, linkage_name="_Z1fi"))
    program.expect_nothing()
    bare.attributes["linkage_name"] = None
    program.expect("unmarked-declaration", bare, "f")
    program.add(function("marked", declaration=True))
    program.expect_nothing()


def test_a_dropped_cxx_inline_function_is_not_accused_among_prototypes(program):
    program.unit.attributes["language"] = DW["LANG_C_plus_plus"]
    puts, delete = (
        program.add(function(name, Die("formal_parameter", type=program.type)))
        for name in ("puts", "operator delete")
    )
    delete.attributes["linkage_name"] = "_ZdlPvS_"
    program.expect("unmarked-declaration", puts, "puts")


def test_only_gcc_is_blamed_for_its_bug(program):
    program.unit.attributes["producer"] = "clang version 19"
    program.add(function("far", Die("formal_parameter", type=program.type)))
    (finding,) = program.check("--json", status=1).records
    assert finding["producer"] == "clang version 19" and "97060" not in finding["message"]


@pytest.mark.parametrize("form", ["ref4", "ref_addr"])
def test_link_that_leaves_the_units(program, form):
    program.copy.attributes["abstract_origin"] = Form(form, 0x9999)
    program.expect("broken-link", program.copy, None, "dangles")


def test_link_into_the_middle_of_a_die(program):
    program.sections()
    program.copy.attributes["abstract_origin"] = Form("ref4", program.inner.offset + 1)
    program.expect("broken-link", program.copy, None, "no DIE starts")


def test_link_to_the_wrong_kind_in_another_unit(program):
    variable = Die("variable", name="v", type=program.type)
    program.units.append(Unit(variable, origin := function("inner", inline=1)))
    program.copy.attributes["abstract_origin"] = variable
    program.expect("broken-link", program.copy, None, "DW_TAG_variable")
    program.copy.attributes["abstract_origin"] = origin
    program.expect_nothing()


def test_link_of_a_parameter_is_put_down_to_its_function(program):
    program.parameter.attributes["abstract_origin"] = program.type
    program.expect("broken-link", program.parameter, "outer", "wrong kind")


def test_links_that_loop(program):
    other = program.add(Die("subprogram", specification=program.inner, declaration=True))
    program.inner.attributes["specification"] = other
    records = program.check("--json", status=1).records
    assert all(r["code"] == "broken-link" and "loops" in r["message"] for r in records)
    assert [r["die"] for r in records] == [
        hex(d.offset) for d in (program.inner, program.copy, other)
    ]
    del other.attributes["specification"]
    program.expect_nothing()


def test_inverted_range(program):
    program.copy.attributes["ranges"] = [(TEXT + 8, TEXT + 4)]
    program.expect("inverted-range", program.copy, "inner")
    program.copy.attributes["ranges"] = [(TEXT + 2, TEXT + 2), (TEXT + 4, TEXT + 8)]
    program.expect_nothing()


def test_high_pc_below_low_pc(program):
    block = Die("lexical_block", low_pc=TEXT + 8, high_pc=Form("addr", TEXT))
    program.outer.children.append(block)
    program.expect("inverted-range", block, "outer")


def test_a_tombstone_that_wraps_is_not_inverted(program):
    program.add(function("dropped", low_pc=-1, high_pc=SIZE))
    program.expect_nothing()


def test_file_index_of_a_die(program):
    program.second.attributes["decl_file"] = 2
    program.expect("bad-file-index", program.second, "second", "ends at 1")
    program.second.attributes["decl_file"] = 0
    program.expect_nothing()


def test_file_index_of_a_row(program):
    program.unit.lines[0][2][1].file = 7
    program.expect("bad-file-index", words="file 7")


def test_undecodable_unit_costs_only_that_unit(program):
    prototype = function("far", Die("formal_parameter", type=program.type))
    program.units.append(Unit(prototype))
    sections = program.sections()
    sections[".debug_info"][program.outer.offset] = 0x7F
    program.expect("undecodable-unit", sections=sections, beside=["unmarked-declaration"])
    program.expect("unmarked-declaration", prototype, "far", "", sections, ["undecodable-unit"])


def test_unit_longer_than_its_section(program):
    program.units.append(Unit(function("last", declaration=True)))
    sections = program.sections()
    del sections[".debug_info"][-3:]
    program.expect("undecodable-unit", sections=sections)


def test_nesting_past_the_limit_is_a_finding_and_below_it_is_none(program):
    def nest(depth):
        die = Die("lexical_block")
        for _ in range(depth):
            die = Die("lexical_block", die)
        program.second.children = [die]

    nest(500)
    program.expect_nothing()
    nest(5000)
    program.expect("undecodable-unit", words="nest")


def test_undecodable_range_list(program):
    program.copy.attributes["ranges"] = Form("sec_offset", 0x9999)
    program.expect("undecodable-list", program.copy, "inner")


def test_undecodable_location_list(program):
    program.parameter.attributes["location"] = [(TEXT, TEXT + 4, IN_RDI)]
    sections = program.sections()
    sections[".debug_loclists"][-1] = 0x7F
    beside = ["parameter-without-location"]
    program.expect("undecodable-list", program.parameter, "outer", "", sections, beside)


def test_an_operation_that_old_libdw_lacks_is_no_defect(program):
    uninitialised = (TEXT + 4, TEXT + 8, IN_RDI + codes("OP_GNU_uninit"))
    program.parameter.attributes["location"] = [(TEXT, TEXT + 4, IN_RDI), uninitialised]
    program.expect_nothing()


def test_undecodable_line_program(program):
    sections = program.sections()
    sections[".debug_line"][-2] = 0x7F  # The length of the last opcode.
    program.expect("undecodable-lines", sections=sections)


def test_a_unit_need_not_have_a_line_program(program):
    program.units.append(Unit(Die("base_type", name="char"), stmt_list=None))
    program.expect_nothing()


def test_no_debuginfo_at_all(program):
    program.expect("missing-debug-file", sections={})


def test_code_without_address(program):
    program.second.attributes |= {"low_pc": None, "high_pc": None}
    program.expect("code-without-address", program.second, "second")
    program.symbols.pop()
    program.expect_nothing()


def test_code_without_die(program):
    program.unit.children.remove(program.second)
    program.expect("code-without-die", None, "second", "its unit has no DIE")
    program.unit.attributes["language"] = DW["LANG_Mips_Assembler"]
    program.expect_nothing()


def test_code_without_unit(program):
    program.symbols.append(Symbol("_start", TEXT + 0x100, SIZE))
    program.expect_nothing()
    program.symbols[-1].name = "third"
    program.expect("code-without-die", None, "third", "without -g")


def test_instance_outside_parent(program):
    program.copy.attributes["ranges"] = [(TEXT + 4, SECOND + 1)]
    program.expect("instance-outside-parent", program.copy, "inner", hex(SECOND + 1))


def test_an_instance_may_span_ranges_of_its_parent_that_touch(program):
    halves = [(TEXT, TEXT + 6), (TEXT + 6, SECOND)]
    program.outer.attributes |= {"low_pc": None, "high_pc": None, "ranges": halves}
    program.expect_nothing()


def test_entry_outside_function(program):
    program.copy.attributes["entry_pc"] = SECOND + 4
    program.expect("entry-outside-function", program.copy, "inner")
    program.copy.attributes |= {"entry_pc": TEXT, "ranges": [(TEXT, TEXT), (TEXT + 4, TEXT + 8)]}
    program.expect_nothing()


def test_symbol_of_another_size(program):
    program.symbols[1].size = 8
    program.expect("symbol-mismatch", program.second, "second", "has 8")
    program.symbols[1].size = 0
    program.expect_nothing()


def test_die_that_starts_inside_its_symbol(program):
    program.second.attributes |= {"low_pc": SECOND + 4, "high_pc": SIZE - 4}
    program.expect(
        "symbol-mismatch", program.second, "second", "4 bytes", beside=["code-without-die"]
    )


def test_symbol_that_is_elsewhere(program):
    program.symbols[1].address = TEXT + 0x100
    program.expect(
        "symbol-mismatch", program.second, "second", "elsewhere", beside=["code-without-die"]
    )


def test_a_weak_function_may_lose_its_symbol(program):
    strong = function("second", decl_line=5, low_pc=TEXT + 0x100, high_pc=SIZE)
    program.units.append(Unit(strong, files=["b.c"], lines=[sequence(TEXT + 0x100, SIZE, (0, 5))]))
    program.symbols[1].address = TEXT + 0x100
    program.expect_nothing()


def test_discarded_over_live(program):
    dropped = program.add(function("dropped", low_pc=0, high_pc=TEXT + 1))
    program.expect("discarded-over-live", dropped, "dropped", "over outer")
    dropped.attributes["high_pc"] = TEXT
    program.expect_nothing()


@pytest.mark.parametrize("low_pc", [SECOND, 0, None], ids=["gold", "lld", "gcc"])
def test_folded_function(program, low_pc):
    size = None if low_pc is None else SIZE
    twin = program.add(function("twin", decl_line=30, low_pc=low_pc, high_pc=size))
    twin.attributes["external"] = None  # GCC gives an external twin code of its own.
    program.symbols.append(Symbol("twin", SECOND, SIZE))
    program.expect("folded-function", twin, "twin", "with second")


def test_an_alias_or_a_repeated_inline_function_is_not_folded(program):
    program.symbols.append(Symbol("alias", SECOND, SIZE))
    program.units.append(Unit(function("second", decl_line=20, low_pc=SECOND, high_pc=SIZE)))
    program.expect_nothing()


def test_parameter_without_location(program):
    program.parameter.attributes["location"] = None
    program.expect("parameter-without-location", program.outer, "outer", ": n")
    program.parameter.attributes |= {"location": None, "const_value": 3}
    program.expect_nothing()


def test_parameter_that_a_copy_leaves_out(program):
    program.inner.children.append(Die("formal_parameter", name="lost", type=program.type))
    program.expect("parameter-without-location", program.copy, "inner", ": lost")


def test_incomplete_aranges(program):
    program.units.append(types_only := Unit(Die("base_type", name="char")))
    program.expect("incomplete-aranges", sections=program.sections(aranges=[types_only]))
    program.expect("incomplete-aranges", words="no .debug", sections=program.sections(aranges=[]))
    program.expect_nothing(program.sections(aranges=[program.unit]))


def test_coverage(program):
    program.symbols.append(Symbol("third", TEXT + 0x100, SIZE))
    product = codes("OP_breg5") + b"\0" + codes("OP_dup", "OP_mul", "OP_stack_value")
    for name, location in (("computed", product), ("lost", None), ("fine", IN_RDI)):
        parameter = Die("formal_parameter", name=name, type=program.type, location=location)
        program.second.children.append(parameter)
    text = program.check("--only=error", status=0).out
    assert "66.6% of functions can be located (2 of 3)" in text
    assert "75.0% of parameters have a location at the entry (3 of 4)" in text
    assert "50.0% of parameters can be fetched at the entry (2 of 4)" in text

    (record,) = program.check("--coverage", "--json", status=0).records
    keys = "functions functions_located parameters parameters_located parameters_fetchable"
    assert [record[key] for key in keys.split()] == [3, 2, 4, 3, 2]
    brief = program.check("--coverage", status=0).out
    assert "(2 of 3)" in brief and "third" not in brief


def test_coverage_leaves_out_start_up_code(program):
    program.symbols.append(Symbol("_start", TEXT + 0x100, SIZE))
    assert "100.0% of functions can be located (2 of 2)" in program.check("--coverage", status=0).out


def test_rules_are_chosen_and_silenced(program):
    program.second.attributes["decl_file"] = 2
    program.symbols[1].size = 8

    def found(*options, status):
        return [
            record["code"] for record in program.check("--json", *options, status=status).records
        ]

    assert found(status=1) == ["bad-file-index", "symbol-mismatch"]
    assert found("--ignore=bad-file-index", status=0) == ["symbol-mismatch"]
    assert found("--ignore=bad-*", "--strict", status=1) == ["symbol-mismatch"]
    assert found("--only=error", status=1) == ["bad-file-index"]
    assert found("--only=note,warning", "--only=error", "--ignore=symbol-mismatch", status=1) == [
        "bad-file-index"
    ]
    assert "no rule is called 'nonsense'" in program.check("--only=nonsense", status=2).err


def test_text_groups_by_producer_and_shows_a_few_examples(program):
    for producer, count in (
        ("GNU C17 10.2.1 -O2", 4),
        ("GNU C17 9.3.0", 1),
        ("GNU C17 10.2.1 -Os", 3),
    ):
        names = (f"far{len(program.units)}{i}" for i in range(count))
        dies = (function(name, Die("formal_parameter", type=program.type)) for name in names)
        program.units.append(Unit(*dies, producer=producer))
    text = program.check(status=1).out
    assert "7 from GNU C17 10.2.1\n" in text and "1 from GNU C17 9.3.0\n" in text
    assert text.count("    far") == 4 and "and 4 more" in text
    assert "8 errors, 0 warnings, 0 notes" in text
    assert program.check("-v", status=1).out.count("    far") == 8


def test_names_stay_text(program):
    name = "a\x1b[2J\nb\udcff"
    program.add(function(name, Die("formal_parameter", type=program.type)))
    assert "\x1b" not in program.check(status=1).out
    assert program.check("--json", status=1).records[0]["function"] == "a\x1b[2J\nb\ufffd"
