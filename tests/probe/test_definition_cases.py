"""The right answers of testdata/cases, for -D and -V."""

import re

import pytest
from support.programs import instructions, symbol_addresses
from support.running import run

CLANG_DWARF5 = ["prog", "prog-aranges", "prog-mixed", "prog-v4"]
COMPRESSED = ["prog", "prog-zlib", "prog-zdebug", "prog-zstd", "prog-stripped"]

# Case, files, probe, and for each site its symbol (a pattern) and its arguments.
ANSWERS = [
    ("alias_versions", ["lib.so"], "nick_open flags", {r"(real|nick)_open\+0": "flags=%di:s32"}),
    ("arm_thumb", ["prog"], "narrow n", {r"narrow\+0": "n=%r0:s32"}),
    ("arm_thumb", ["prog"], "broad n", {r"broad\+0": "n=%r0:s32"}),
    ("changed_args", ["prog", "prog-clang"], "weigh extra", {r"weigh.*\+0": "extra=%si:s64"}),
    (
        "changed_args",
        ["prog", "prog-clang"],
        "scale factor value",
        {r"scale.*\+0": r"factor=\12:s64 value=%di:s64"},
    ),
    ("changed_args", ["prog-clang"], "weigh box->weight", {r"weigh\+0": "weight=+24(%di):s64"}),
    ("clang_dwarf5", CLANG_DWARF5, "twist seed", {r"churn\+0": "seed=%di:s32"}),
    ("clang_dwarf5", CLANG_DWARF5, "churn rounds", {r"churn\+0": "rounds=%di:s32"}),
    ("compressed_debuglink", COMPRESSED, "twist seed", {r"churn\+0": "seed=%di:s32"}),
    (
        "cxx_names",
        ["prog", "prog-clang"],
        "fill",
        {r"_ZN5depot3Bin4fillEi\+0": "", r"_ZN5depot3Bin4fillEPKc\+0": "", r"_Z4filll\+0": ""},
    ),
    (
        "cxx_names",
        ["prog"],
        "Bin start",
        {
            r".*C1Ei\+0": "start=%si:s32",
            r".*C2Ei\+0": "start=%dx:s32",
            r"main.*": ("start=%si:s32", "start=%bp:s32"),  # By GCC 12, and by GCC 16.
        },
    ),
    (
        "cxx_names",
        ["prog-clang"],
        "Bin start",
        {r".*C1Ei\+0": "start=%si:s32", r".*C2Ei\+0": "start=%dx:s32"},
    ),
    (
        "cxx_names",
        ["prog", "prog-clang"],
        "_ZN5depot3Bin4fillEi this->level",
        {r"_ZN5depot3Bin4fillEi\+0": "level=+8(%di):s32"},
    ),
    ("empty_inline", ["prog"], "ring_id r", {r"visit\+\d+": "r=%bx:x64"}),
    ("icf", ["prog-gold"], "pears amount", {r"(apples|pears)\+0": "amount=%di:s32"}),
    (
        "inline_and_outline",
        ["prog"],
        "meter amount",
        dict.fromkeys([r"meter\+0", r"a\+\d+", r"b\+\d+", r"c\+\d+"], "amount=%di:s32"),
    ),
    (
        "inline_and_outline",
        ["prog"],
        "meter.h:5",
        dict.fromkeys([r"meter\+0", r"a\+\d+", r"b\+\d+", r"c\+\d+"], ""),
    ),
    ("is_stmt_lines", ["prog"], "steps:2", {r"steps\+0": ""}),
    ("is_stmt_lines", ["prog"], "steps:7", {r"steps\+\d+": ""}),
    (
        "lto_cross_unit",
        ["prog", "prog-clang"],
        "tally count",
        {r"a\+0": "count=%di:s32", r"b\+0": "count=%di:s32"},
    ),
    ("lto_cross_unit", ["prog", "prog-clang"], "lib.c:5", {r"a\+0": "", r"b\+0": ""}),
    ("lto_cross_unit", ["prog", "prog-clang"], "kept depth", {r"kept\+0": "depth=%di:s32"}),
    (
        "o0_prologue",
        ["prog", "prog-endbr", "prog-clang", "prog-patchable"],
        "stash",
        {r"stash\+0": ""},
    ),
    (
        "o0_prologue",
        ["prog", "prog-endbr", "prog-clang", "prog-patchable"],
        "stash+0 key value",
        {r"stash\+0": "key=%di:s32 value=%si:s64"},
    ),
    (
        "partial_inline",
        ["prog"],
        "drain level",
        dict.fromkeys([r"drain\+0", r"a\+\d+", r"b\+\d+"], "level=%di:s32"),
    ),
    ("prefix_map", ["prog-abs", "prog-rel"], "src/prog.c:12", {r"churn\+\d+": ""}),
    ("rust_names", ["libyard.so"], "admit ticket", {r".*4yard4gate5admit.*\+0": "ticket=%di:x32"}),
    ("rust_names", ["libyard.so"], "stamp", {r"entry\+\d+": ""}),
    ("rust_names", ["libyard.so"], "yard.rs:6", {r".*4yard4gate5admit.*": ""}),
    ("split_dwarf", ["prog-dwo"], "twist seed", {r"churn\+0": "seed=%di:s32"}),
    ("split_dwarf", ["prog-dwo", "prog-lost"], "churn", {r"churn\+0": ""}),
    (
        "value_layout",
        ["prog", "prog-v4"],
        "by_pointer p->hops p->urgent p->hi",
        {r"by_pointer\+0": "hops=+8(%di):b6@4/32 urgent=+8(%di):b1@3/32 hi=+14(%di):s16"},
    ),
    (
        "value_layout",
        ["prog"],
        "by_value s.from s.to after",
        {r"by_value\+0": "from=%di:s64 to=%si:s64 after=%dx:s32"},
    ),
]

# Case, file, probe, and what the refusal must say.
REFUSALS = [
    ("changed_args", "prog", "weigh box->weight", "no longer receives"),
    ("changed_args", "prog", "weigh spare", "no longer receives"),
    ("changed_args", "prog-clang", "weigh spare", "optimised out"),
    ("empty_inline", "prog", "same", "inlined"),
    ("empty_inline", "prog-clang", "ring_id r", "ring_id"),
    ("ifunc", "prog", "sum n", "resolver"),
    ("is_stmt_lines", "prog", "steps:6", "7"),
    ("split_dwarf", "prog-lost", "twist seed", r"lost\.dwo"),
    ("split_dwarf", "prog-lost", "churn rounds", r"lost\.dwo"),
    ("value_layout", "prog", "by_value ratio", "%xmm0"),
    ("value_layout", "prog", "derived shifted", r"%di \+ 40"),
    ("value_layout", "prog", "derived:4 base", "entry value.*can be had at the function's entry"),
]


def arguments_of(line):
    return " ".join(line.split()[2:])


@pytest.mark.parametrize(
    "case, file, probe, sites",
    [(case, file, probe, sites) for case, files, probe, sites in ANSWERS for file in files],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_answer(dwfind, build, case, file, probe, sites):
    records = dwfind(build.case(case) / file, "--json", "-D", probe).records
    found = {f"{r['symbol']}+{r['offset']}": arguments_of(r["definition"]) for r in records}
    assert len(records) == len(sites), found
    for pattern, arguments in sites.items():
        (answer,) = (found[site] for site in found if re.fullmatch(pattern, site))
        assert answer in (arguments if isinstance(arguments, tuple) else [arguments])


@pytest.mark.parametrize("case, file, probe, reason", REFUSALS)
def test_refusal(dwfind, build, case, file, probe, reason):
    result = dwfind(build.case(case) / file, "-D", probe, status=1)
    assert result.out == "" and re.search(reason, result.err)


@pytest.mark.parametrize(
    "probe, symbols",
    [
        ("seek pos", ["seek_new"]),
        (r"old=seek\@V1", ["seek_old"]),
        ("*_open", ["real_open"]),
        ("bare", ["bare"]),
    ],
)
def test_aliases_and_versions(dwfind, build, probe, symbols):
    library = build.case("alias_versions") / "lib.so"
    records = dwfind(library, "--json", "-D", probe).records
    addresses = symbol_addresses(library)
    assert [int(record["address"], 16) for record in records] == [addresses[s] for s in symbols]


@pytest.mark.parametrize(
    "case, file, function",
    [("lto_cross_unit", "prog-clang", "kept"), ("rust_names", "libyard.so", "entry")],
)
def test_place_is_the_file_offset(dwfind, build, case, file, function):
    program = build.case(case) / file
    address, offset, _ = instructions(program, function)[0]
    assert address != offset
    assert dwfind(program, "-D", function).out.split()[1] == f"{program}:{offset:#x}"


def test_thumb_bit_is_cleared(dwfind, build):
    program = build.case("arm_thumb") / "prog"
    listing = run("arm-linux-gnueabihf-objdump", "-dF", program).out
    offset = re.search(r"<narrow> \(File Offset: (\w+)\):", listing)[1]
    assert dwfind(program, "-D", "narrow").out.split()[1] == f"{program}:{offset}"


@pytest.mark.parametrize("file", ["prog", "prog-endbr", "prog-clang", "prog-patchable"])
def test_unoptimised_site_is_just_after_the_spills(dwfind, build, file):
    program = build.case("o0_prologue") / file
    code = instructions(program, "stash")
    slots = {}
    for index, (_, _, text) in enumerate(code):
        if spill := re.fullmatch(r"mov +%(edi|rsi),(-\w+)\(%rbp\)", text):
            slots[spill[1]] = int(spill[2], 16)
            after = code[index + 1]
    assert dwfind(program, "-D", "stash key value").out.split()[1:] == [
        f"{program}:{after[1]:#x}",
        f"key={slots['edi']}(%bp):s32",
        f"value={slots['rsi']}(%bp):s64",
    ]
    assert int(dwfind(program, "--json", "-V", "stash").records[0]["address"], 16) == after[0]


@pytest.mark.parametrize("file", ["prog", "prog-clang"])
def test_inline_entry_is_the_store_after_the_call(dwfind, build, file):
    program = build.case("entry_pc_order") / file
    code = instructions(program, "looped")
    (call,) = (index for index, (_, _, text) in enumerate(code) if "<fetch>" in text)
    assert dwfind(program, "-D", "blend").lines == [
        f"p:probe_prog/blend {program}:{code[call + 1][1]:#x}"
    ]


def test_folded_function_is_answered_or_refused_by_name(dwfind, build):
    result = dwfind(build.case("icf") / "prog-lld", "-D", "pears amount", status=None)
    assert "apples" in result.err
    assert arguments_of(result.out) == "amount=%di:s32" or (
        result.status == 1 and "fold" in result.err
    )


def test_package_of_split_units(dwfind, build):
    result = dwfind(build.case("split_dwarf") / "prog-dwp", "-D", "twist seed", status=None)
    assert arguments_of(result.out) == "seed=%di:s32" or (
        result.status == 1 and "0.191" in result.err
    )


@pytest.mark.parametrize(
    "case, probe, missed", [("inline_and_outline", "meter", "3"), ("partial_inline", "drain", "2")]
)
def test_return_probe_warns_of_inlined_calls(dwfind, build, case, probe, missed):
    program = build.case(case) / "prog"
    result = dwfind(program, "-D", f"{probe}%return $retval")
    offset = instructions(program, probe)[0][1]
    assert result.lines == [f"r:probe_prog/{probe}__return {program}:{offset:#x} $retval"]
    assert re.search(rf"\b{missed}\b.*inlined", result.err)


def test_module_sections(dwfind, build):
    module = build.case("module_sections") / "toy.ko"
    second = instructions(module, "toy_poll")[1][0]
    assert sorted(dwfind("-m", module, "-D", "bump by").lines) == [
        f"p:probe/bump toy:{function}+{second} by=%di:s32" for function in ("toy_poll", "toy_setup")
    ]
    result = dwfind("-m", module, "-D", "toy_setup n sink")
    assert result.lines == ["p:probe/toy_setup toy:toy_setup+0 n=%di:s32 sink=@sink+0:s32"]
    assert "__init" in result.err


@pytest.mark.parametrize("file", CLANG_DWARF5)
def test_variables_of_an_inlined_callee_are_not_listed(dwfind, build, file):
    result = dwfind(build.case("clang_dwarf5") / file, "-V", "churn")
    assert result.out == "Available variables at churn\n\t@<churn+0>\n\t\tint\trounds\n"
