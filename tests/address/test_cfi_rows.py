"""--cfi, and the rules of --check about CFI."""

import re

import pytest
from support.address_peers import own_cfi_rows, readelf_cfi_rows
from support.programs import symbol_addresses
from support.running import run

RETURNS = "address/returns.c"
ARM64 = "aarch64-linux-gnu-gcc"
RISCV_CLANG = "clang-19 --target=riscv64-linux-gnu"


@pytest.fixture
def rows(dwfind):
    return lambda query, *arguments: dwfind("--json", "--cfi", query, *arguments).records


@pytest.fixture
def each_kind(build):
    return build("gcc -nostdlib -static", "address/rules.S")


@pytest.fixture
def bad_cfi(build):
    return build(f"{ARM64} -g -shared -nostdlib", "stacks/bad_cfi.S")


def texts(row):
    rules = [row["cfa"], row["return_address"], *row["registers"]]
    return {rule["register"]: rule["text"] for rule in rules}


@pytest.mark.parametrize("compiler", ["gcc", ARM64])
def test_every_row_of_libc_agrees_with_readelf(compiler):
    libc = run(compiler, "-print-file-name=libc.so.6").out.strip()
    expected = readelf_cfi_rows(libc)
    assert len(expected) > 10000 and own_cfi_rows(libc, expected) == expected


@pytest.mark.parametrize(
    "compiler, table",
    [
        ("gcc -O2 -g -fno-asynchronous-unwind-tables", ".debug_frame"),
        (
            "gcc -O2 -g -gz -gdwarf64 -fno-dwarf2-cfi-asm -fno-asynchronous-unwind-tables",
            ".debug_frame",
        ),
        ("clang-19 -O2 -g -fno-asynchronous-unwind-tables", ".debug_frame"),
        ("i686-linux-gnu-gcc -O2", ".eh_frame"),
        ("s390x-linux-gnu-gcc -O2", ".eh_frame"),
        (f"{ARM64} -O2 -mbranch-protection=pac-ret+b-key", ".eh_frame"),
    ],
)
def test_other_tables_agree_with_readelf(rows, build, compiler, table):
    program = build(compiler, RETURNS)
    expected = readelf_cfi_rows(program)
    assert own_cfi_rows(program, expected) == expected
    assert {row["table"] for row in rows("outer", program)} == {table}


def test_a_rule_of_each_kind(rows, each_kind):
    entry = {"cfa": "rsp+8", "rip": "[cfa-8]"}
    body = {**entry, "cfa": "rbp+16", "rbp": "[cfa-16]", "r12": "undefined", "r13": "same"}
    body |= {"r14": "cfa-32", "r15": "[rsp+8, deref]"}
    found = rows("kinds", each_kind)
    assert [texts(row) for row in found] == [entry, {**body, "rbx": "rsi"}, body, entry]
    start = symbol_addresses(each_kind)["kinds"]
    assert [(row["address"], row["end"]) for row in found] == [
        (hex(start + n), hex(start + n + 1)) for n in range(4)
    ]
    assert [texts(row) for row in rows("kinds+2", each_kind)] == [body]


def test_words_for_what_matters(dwfind, each_kind, bad_cfi, build):
    assert "this is a signal frame" in dwfind("--cfi", "trampoline", each_kind).out
    assert "the stack ends here" in dwfind("--cfi", "_start", each_kind).out
    assert "no CFI covers this" in dwfind("--cfi", "nocfi", bad_cfi).out
    leaf = dwfind("--cfi", "face", build(f"{ARM64} -O2", RETURNS)).out
    assert "the return address is still in the link register, x30" in leaf


def test_a_link_register_that_a_call_overwrites_is_not_trusted(rows, bad_cfi):
    (row,) = rows("badcfi+12", bad_cfi)
    assert row["notes"] == ["return-never-saved"]
    assert hex(symbol_addresses(bad_cfi)["badcfi"] + 8) in row["messages"][0]


def test_the_return_address_is_signed_between_paciasp_and_autiasp(rows, build):
    program = build(f"{ARM64} -O2 -mbranch-protection=pac-ret", RETURNS)
    signed = ["return-signed" in row["notes"] for row in rows("outer", program)]
    assert signed == [False, *[True] * (len(signed) - 2), False] and len(signed) > 2


@pytest.mark.parametrize("compiler", ["gcc", "i686-linux-gnu-gcc", ARM64])
@pytest.mark.parametrize(
    "tables",
    ["-fasynchronous-unwind-tables", "-g -fno-asynchronous-unwind-tables -fno-unwind-tables"],
)
def test_a_relocatable_file_has_the_rows_of_the_linked_one(rows, build, compiler, tables):
    command = f"{compiler} -O2 -ffunction-sections {tables}"
    linked, module = (
        [(row["offset"], texts(row)) for row in rows("outer", build(command + more, RETURNS))]
        for more in ("", " -c")
    )
    assert len(linked) > 1 and module == linked


def test_debug_frame_in_a_debug_file(rows, build, tmp_path):
    program = build("gcc -O2 -g -fno-asynchronous-unwind-tables", RETURNS)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, tmp_path / "debug")
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={tmp_path}/debug", program, tmp_path / "p")
    assert [row["cfa"]["text"] for row in rows("outer", tmp_path / "p")] == [
        "rsp+8",
        "rsp+16",
        "rsp+8",
    ]


def test_a_debug_file_alone_cannot_say_that_there_is_no_cfi(dwfind, build, tmp_path):
    run("objcopy", "--only-keep-debug", build("gcc -O2 -g", RETURNS), tmp_path / "debug")
    assert "is a debug file" in dwfind("--cfi", "outer", tmp_path / "debug", status=1).err
    assert cfi_findings(dwfind, tmp_path / "debug") == set()


def test_failures(dwfind, each_kind):
    assert "is damaged" in dwfind("--cfi", "damaged", each_kind, status=2).err
    assert "no symbol 'absent'" in dwfind("--cfi", "absent", each_kind, status=1).err
    assert "trampoline" in dwfind("--cfi", "trampolin", each_kind, status=1).err
    assert "outside the code" in dwfind("--cfi", "0x10", each_kind, status=1).err


def cfi_findings(dwfind, program):
    records = dwfind("--check", "--json", program, status=None).records
    return {
        (record["code"], record["severity"], record["function"])
        for record in records
        if record.get("code") in ("no-cfi", "return-never-saved")
    }


@pytest.mark.parametrize("tables", ["-f", "-fno-"])
@pytest.mark.parametrize("compiler", ["riscv64-linux-gnu-gcc", RISCV_CLANG])
def test_a_riscv_object_has_the_rows_that_the_linker_gives_it(rows, build, compiler, tables):
    flags = f"-O2 -g -fPIC -c {tables}asynchronous-unwind-tables {tables}unwind-tables"
    unlinked = build(f"{compiler} {flags}", "address/far_steps.c", name="far.o")
    linked = build(f"{RISCV_CLANG} -fuse-ld=lld -shared -nostdlib -Wl,--no-relax", unlinked)
    start = symbol_addresses(linked)["far_steps"]
    listing = run("readelf", "--debug-dump=frames-interp", linked).out
    expected = re.findall(r"^([0-9a-f]{16}) sp\+(\d+) ", listing.rpartition(" FDE ")[2], re.M)
    assert len(expected) > 2
    assert [(row["offset"], row["cfa"]["offset"]) for row in rows("far_steps", unlinked)] == [
        (int(address, 16) - start, int(size)) for address, size in expected
    ]


def test_check_allows_for_padding_before_a_tiny_function(dwfind, tmp_path):
    source, program = tmp_path / "tiny.c", tmp_path / "tiny.o"
    source.write_text("void tiny(void) {}\n")
    text = run(ARM64, "-O2", "-g", "-fpatchable-function-entry=2", "-S", source, "-o", "-").out
    # GCC 12 starts the CFI after the padding, and later ones before it.
    text = text.replace("\t.cfi_startproc\n", "").replace("\tret\n", "\t.cfi_startproc\n\tret\n")
    run(ARM64, "-c", "-xassembler", "-", "-o", program, stdin=text)
    assert "pc=0000000000000008..000000000000000c" in run("readelf", "-wf", program).out
    assert cfi_findings(dwfind, program) == set()


def test_check_finds_missing_and_wrong_cfi(dwfind, bad_cfi):
    assert cfi_findings(dwfind, bad_cfi) == {
        *(("no-cfi", "warning", name) for name in ("helper", "nocfi", "nocfi_mid")),
        *(("return-never-saved", "warning", name) for name in ("badcfi", "badcfi_mid")),
    }


@pytest.mark.parametrize(
    "triplet",
    [
        "x86_64-linux-gnu",
        "i686-linux-gnu",
        "aarch64-linux-gnu",
        "arm-linux-gnueabihf",
        "powerpc64le-linux-gnu",
        "s390x-linux-gnu",
        "riscv64-linux-gnu",
    ],
)
def test_check_passes_what_compilers_make(dwfind, build, triplet):
    assert cfi_findings(dwfind, build(f"{triplet}-gcc -O2 -g", RETURNS)) == set()
