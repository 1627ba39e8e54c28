"""-A: the forms of an address, and the frames that it leads to."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.address_peers import function_ranges, llvm_chains, own_chains, random_code_addresses
from support.corpus import corpus
from support.programs import line_of, symbol_addresses
from support.running import DWFIND, run, run_driver

RETURNS = "address/returns.c"
AT_THE_CALL = [
    ("inner", line_of(RETURNS, "/* the call */")),
    ("middle", line_of(RETURNS, "in middle")),
    ("outer", line_of(RETURNS, "in outer")),
]
TWIST_IN_CHURN = [("twist", 5), ("churn", 11)]


def chain(record):
    return [(frame["function"], frame["line"]) for frame in record["frames"]]


@pytest.fixture
def ask(dwfind):
    def ask(query, *arguments, **options):
        (record,) = dwfind("--json", "-A", query, *arguments, **options).records
        return record

    return ask


def after_call(program):
    """The link address and the file offset of the instruction after the call in `outer`."""
    listing = run("objdump", "-dF", "--disassemble=outer", program).out
    start, offset = re.search(r"(\w+) <outer> \(File Offset: (\w+)\)", listing).groups()
    address = int(re.search(r"call.*\n +(\w+):", listing)[1], 16)
    return address, address - int(start, 16) + int(offset, 16)


@pytest.mark.parametrize("link", ["-pie", "-no-pie", "-fuse-ld=lld"])
def test_every_kind_of_address_gives_the_same_line(ask, build, link):
    program = build(f"gcc -O2 -g {link}", RETURNS)
    address, file_offset = after_call(program)
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        base, runtime = process.stdout.readline().decode().split()
        ways = [
            (hex(address), program),
            (hex(file_offset), "--file-offsets", program),
            (runtime, "--load-address", base, program),
            (hex(address + 0x1E00000), "--kaslr-offset", "1e00000", program),
            (runtime, "-p", process.pid),
        ]
        for way in ways:
            record = ask(*way, "--return-addresses")
            assert (chain(record), record["address"]) == (AT_THE_CALL, hex(address))
            assert chain(ask(*way)) == [("outer", line_of(RETURNS, "after the call"))]


def test_a_return_address_into_thumb_code(ask, build):
    program = build("arm-linux-gnueabihf-gcc -O2 -g -mthumb -static", RETURNS)
    _, runtime = run("qemu-arm", program).out.split()
    assert int(runtime, 16) & 1
    assert chain(ask(runtime, "--return-addresses", program)) == AT_THE_CALL


def test_spellings_of_one_address(dwfind, build):
    program = build("gcc -O2 -g -pie", RETURNS)
    address = after_call(program)[0] - 1
    offset = address - symbol_addresses(program)["outer"]
    spellings = [f"{address:x}", f"{address:#x}", f"{address:#X}", f"{address:016X}"]
    spellings += [
        f"outer+{offset}",
        f"outer+{offset:#x}",
        f" outer + {offset} ",
        f"prog:outer+{offset}",
    ]
    spellings += [f"[<{address:016x}>]", f"? outer+{offset:#x}", f"<outer+{offset}>"]
    records = dwfind("--json", *(f"-A{each}" for each in spellings), program).records
    assert [(r["address"], r["symbol"], r["offset"], chain(r)) for r in records] == [
        (hex(address), "outer", offset, AT_THE_CALL)
    ] * len(spellings)


def test_a_name_of_hex_digits_is_a_function_where_the_number_is_no_code(ask, build):
    record = ask("face", build("gcc -O2 -g -pie", RETURNS))
    assert chain(record) == [("face", line_of(RETURNS, "hex digits"))]


def test_text_and_no_inlines(dwfind, ask, build):
    program = build("gcc -O2 -g -pie", RETURNS)
    query = hex(after_call(program)[0] - 1)
    heading, *frames = dwfind("-A", query, program).lines
    assert heading.startswith(f"{query} outer+0x")
    found = [
        re.fullmatch(r" +(?:inlined into )?(\w+) at /.*returns.c:(\d+):\d+", f) for f in frames
    ]
    assert [(each[1], int(each[2])) for each in found] == AT_THE_CALL
    assert chain(ask(query, "--no-inlines", program)) == AT_THE_CALL[-1:]


@pytest.mark.parametrize(
    "query, status, reason",
    [
        ("0x7f0000001234", 1, "outside the code"),
        ("0", 1, "outside the code"),
        ("outer+0x1000", 1, "past the end of outer"),
        ("outer+0xffffffffffffffff", 1, "past the end of outer"),
        ("absent+4", 1, "no symbol 'absent'"),
        (".data+0", 1, "holds no code"),
        ("libq:outer", 1, "named 'libq'"),
        ("outer+1a", 2, "hex with 0x"),
        ("0x11112222333344445", 2, "16 hex digits"),
        ("0x1140 0x1150", 2, "one at a time"),
        ("", 2, "not an address"),
    ],
)
def test_what_has_no_answer_gets_a_reason(dwfind, build, query, status, reason):
    result = dwfind("--json", "-A", query, build("gcc -O2 -g -pie", RETURNS), status=status)
    (record,) = result.records
    assert (record["symbol"], record["offset"], record["frames"]) == (None, None, [])
    assert reason in record["error"] and reason in result.err


@pytest.mark.parametrize(
    "arguments",
    [
        ("-A", "0", "--file-offsets", "--load-address", "1000"),
        ("-A", "0", "--load-address", "-5"),
        ("--oops", "--return-addresses"),
    ],
)
def test_options_that_make_no_sense(dwfind, build, arguments):
    assert "--help" in dwfind(*arguments, build("gcc -O2 -g -pie", RETURNS), status=2).err


@pytest.mark.parametrize(
    "case, name",
    [
        *(("clang_dwarf5", name) for name in ("prog", "prog-v4", "prog-aranges", "prog-mixed")),
        ("split_dwarf", "prog-dwo"),
        *(("compressed_debuglink", name) for name in ("prog-zlib", "prog-zdebug", "prog-stripped")),
        ("prefix_map", "prog-abs"),
    ],
)
def test_a_function_that_starts_with_an_inlined_call(ask, build, case, name):
    assert chain(ask("churn", build.case(case) / name)) == TWIST_IN_CHURN


def test_a_relative_build_directory_is_not_doubled(ask, build):
    frame = ask("churn", build.case("prefix_map") / "prog-rel")["frames"][0]
    assert (frame["file"], frame["line"]) == ("./src/prog.c", 5)


@pytest.mark.parametrize("name", ["prog", "prog-clang"])
def test_inlining_across_units(ask, build, name):
    record = ask("b+0", build.case("lto_cross_unit") / name)
    assert chain(record) == [("tally", 5), ("b", 5)]
    assert [Path(frame["file"]).name for frame in record["frames"]] == ["lib.c", "main.c"]


def test_origins_in_a_dwz_file(dwfind, ask, build, tmp_path):
    for name in ("one", "two"):
        shutil.copy(build("gcc -O2 -g -pie", RETURNS), tmp_path / name)
    run("dwz", "-m", tmp_path / "common", tmp_path / "one", tmp_path / "two")
    query = hex(after_call(tmp_path / "one")[0] - 1)
    assert chain(ask(query, tmp_path / "one")) == AT_THE_CALL
    (tmp_path / "common").unlink()
    result = dwfind("--json", "-A", query, tmp_path / "one")
    assert "common" in result.err and result.records[0]["notes"] in (
        ["incomplete"],
        ["symbol-only"],
    )


def test_a_dwp_file_is_read_or_the_elfutils_that_reads_it_is_named(dwfind, build):
    result = dwfind("--json", "-A", "churn", build.case("split_dwarf") / "prog-dwp")
    (record,) = result.records
    assert chain(record) == TWIST_IN_CHURN or (
        "0.191" in result.err and record["notes"] == ["incomplete"]
    )


def test_a_lost_dwo_file_is_named(dwfind, build):
    result = dwfind("--json", "-A", "churn", build.case("split_dwarf") / "prog-lost")
    assert "lost.dwo" in result.err
    assert (result.records[0]["symbol"], result.records[0]["notes"]) == ("churn", ["incomplete"])


def test_symbols_alone_answer_with_a_warning(dwfind, build):
    program = build("gcc -O2", RETURNS)
    result = dwfind("--json", "-A", "outer+1", program)
    assert (chain(result.records[0]), result.records[0]["notes"]) == (
        [("outer", None)],
        ["symbol-only"],
    )
    assert result.err.count("warning") == 1
    dwfind("--strict", "-A", "outer+1", program, status=1)


@pytest.mark.parametrize("name", ["prog-lld", "prog-gold"])
def test_folded_code_bears_both_names(ask, build, name):
    program = build.case("icf") / name
    record = ask(hex(symbol_addresses(program)["pears"]), program)
    ((function, line),) = chain(record)
    assert line in {"apples": range(3, 8), "pears": range(9, 14)}[function]
    assert record["notes"] == ["folded"]
    assert ({"apples", "pears"} - {function}).pop() in record["messages"][0]


def test_a_symbol_chooses_between_folded_functions(ask, build):
    program = build.case("icf") / "prog-gold"
    assert chain(ask("apples", program)) == [("apples", 5)]
    assert chain(ask("pears", program)) == [("pears", 11)]


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_discarded_code_does_not_hide_live_code(dwfind, build, linker, version):
    source = "address/discarded.c"
    program = build(
        f"gcc -O2 -gdwarf-{version} -ffunction-sections -Wl,--gc-sections -fuse-ld={linker}", source
    )
    kept, start = dwfind("--json", "-A", "kept+1", "-A", "_start+1", program).records
    assert (chain(kept), kept["notes"]) == ([("kept", line_of(source, "/* live */"))], [])
    assert chain(start) == [("_start", None)]


def test_sections_of_a_module_both_start_at_zero(ask, build):
    module = build.case("module_sections") / "toy.ko"
    poll, setup = [("toy_poll", 13)], [("toy_setup", 19)]
    expected = {"0": poll, ".text+0": poll, "toy_poll+0x0 [toy]": poll}
    expected |= {".init.text+0": setup, "toy:toy_setup+0": setup}
    assert {query: chain(ask(query, "-m", module)) for query in expected} == expected
    assert chain(ask("toy_setup+10", "-m", module)) == [("bump", 8), ("toy_setup", 20)]


def test_cxx_names_are_taken_and_given_as_the_source_has_them(ask, build, tmp_path):
    (tmp_path / "a.cc").write_text(
        "namespace ns { [[gnu::used]] static int twice(int n) { return 2 * n; } }"
    )
    for flags in ("-g", "-g0"):
        library = build(f"g++ -O2 {flags} -shared", tmp_path / "a.cc")
        assert ask("ns::twice+0", library)["frames"][0]["function"] == "ns::twice"
        assert (
            ask("ns::twice", "--no-demangle", library)["frames"][0]["function"] == "_ZN2nsL5twiceEi"
        )


def test_cxx_names_with_parentheses_or_a_plus(dwfind, build, tmp_path):
    (tmp_path / "a.cc").write_text(
        "struct K { int operator+(int), operator()(int); };\n"
        "int K::operator+(int n) { return n + 1; }\n"
        "int K::operator()(int n) { return n + 2; }\n"
        "namespace { [[gnu::used]] int hidden(int n) { return n + 3; } }\n"
    )
    lines = {"K::operator+": 2, "K::operator()": 3, "(anonymous namespace)::hidden": 4}
    library = build("g++ -O2 -g -shared", tmp_path / "a.cc")
    for suffix in ("", "+1", "(int)", "(int)+1"):
        records = dwfind("--json", *(f"-A{name}{suffix}" for name in lines), library).records
        assert [record["frames"][0]["line"] for record in records] == list(lines.values())


@pytest.mark.parametrize(
    "compiler",
    ["gcc", "clang-19", "aarch64-linux-gnu-gcc", "i686-linux-gnu-gcc", "s390x-linux-gnu-gcc"],
)
def test_every_byte_agrees_with_llvm(build, compiler):
    program = build(f"{compiler} -O2 -g", RETURNS)
    addresses = [address for code in function_ranges(program) for address in code]
    pairs = zip(own_chains(program, addresses), llvm_chains(program, addresses), strict=True)
    compared = [(own, llvm) for own, llvm in pairs if llvm and llvm[0][1] == "returns.c"]
    assert len(compared) > 50 and [own for own, llvm in compared if own != llvm] == []


@pytest.mark.parametrize(
    "case, name, point",
    [
        ("inline_and_outline", "prog", "meter.h:5"),
        ("lto_cross_unit", "prog", "tally"),
        ("partial_inline", "prog", "drain"),
        ("empty_inline", "prog", "ring_id"),
        ("clang_dwarf5", "prog", "twist"),
    ],
)
def test_sites_lead_back_to_the_function_that_holds_them(dwfind, ask, build, case, name, point):
    program = build.case(case) / name
    for site in dwfind("--json", "-P", point, program).records:
        record = ask(site["address"], program)
        assert (record["symbol"], record["offset"]) == (site["symbol"], site["offset"])
        assert record["frames"][-1]["function"] == [site, *site["callers"]][-1]["function"]


def test_numbers_through_the_library(build):
    program = build.case("clang_dwarf5") / "prog"
    lines = run_driver("resolve_numbers", program, hex(symbol_addresses(program)["churn"]), 0).lines
    assert lines == ["twist:5 churn:11 ", "error 1"]


def test_input_may_be_untidy_and_hold_bad_lines(dwfind, build):
    text = b"\xef\xbb\xbfchurn\r\n\r\n  \n\tchurn+0  \nchurn\x00x\n\x1b[2J\n" + b"9" * 2_000_000
    program = build.case("clang_dwarf5") / "prog"
    result = dwfind("--json", "-A", "-", program, stdin=text + b"\nchurn", status=1)
    assert [chain(record) for record in result.records] == [TWIST_IN_CHURN] * 2 + [[]] * 3 + [
        TWIST_IN_CHURN
    ]
    assert all(record["error"] for record in result.records[2:5])
    assert "\x1b" not in dwfind("-A", "-", program, stdin=text, status=1).out


def test_a_coprocess_gets_each_answer_before_it_asks_again(build):
    command = ["timeout", "60", DWFIND, "-A", "-", build.case("clang_dwarf5") / "prog"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        for query, expected in [("churn", "twist at"), ("!", "error:"), ("main", "main at")]:
            print(query, file=child.stdin, flush=True)
            answer = ""
            while (line := child.stdout.readline()).strip():
                answer += line
            assert expected in answer


def test_a_batch_keeps_its_order_on_any_number_of_threads(dwfind, build):
    program = build("gcc -O2 -g -pie", RETURNS)
    addresses = [hex(address) for address in random_code_addresses(program, 5000)]
    one, many = (
        dwfind("--json", "-j", jobs, "-A", "-", program, stdin="\n".join(addresses))
        for jobs in (1, 7)
    )
    assert [record["address"] for record in many.records] == addresses
    assert (one.out, one.err) == (many.out, many.err)


@pytest.mark.corpus
def test_a_batch_that_drops_its_units_answers_as_small_ones_do(dwfind):
    program = corpus("python")
    words = [f"-A{address:#x}" for address in random_code_addresses(program, 33000)]
    # Empty input ends a batch. The one after the big batch reads its units again.
    small = dwfind(*words[:16000], "-A-", *words[16000:], *words[:500], program, stdin="")
    big = dwfind(*words, "-A-", *words[:500], program, stdin="")
    assert big.out.count("\n0x") > 33000
    assert (big.out, big.err) == (small.out, small.err)


@pytest.mark.corpus
def test_the_kernel_agrees_with_llvm():
    vmlinux = corpus("vmlinux")
    addresses = random_code_addresses(vmlinux, 5000)
    pairs = zip(own_chains(vmlinux, addresses), llvm_chains(vmlinux, addresses), strict=True)
    verdicts = [own == llvm for own, llvm in pairs if llvm]
    assert len(verdicts) > 4900 and sum(verdicts) >= 0.99 * len(verdicts)
