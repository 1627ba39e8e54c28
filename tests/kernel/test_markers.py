"""SDT markers: listing them, and turning their operands into fetch arguments."""

import re
import shlex

import pytest
from support.programs import symbol_addresses
from support.running import run

NOTE = re.compile(
    r"Provider: (\S+)\s+Name: (\S+)\s+Location: (\w+), Base: \w+, Semaphore: (\w+)"
    r"\s+Arguments: ?(.*)"
)
LIBSTDCXX = "/usr/lib/x86_64-linux-gnu/libstdc++.so.6"
PYTHON = "/usr/bin/python3"


def file_offset(file, address):
    for line in run("readelf", "-lW", file).lines:
        if line.split()[:1] == ["LOAD"]:
            offset, start, _, size = (int(word, 16) for word in line.split()[1:5])
            if start <= address < start + size:
                return hex(address - start + offset)
    raise AssertionError(f"{address:#x} is not in {file}")


@pytest.fixture
def with_operands(build):
    def make(operands, tools="", flags=""):
        define = shlex.quote(f'-DOPERANDS="{operands}"')
        return build(f"{tools}gcc -shared -nostdlib {define} {flags}", "kernel/operands.S")

    return make


@pytest.mark.parametrize("file", [LIBSTDCXX, PYTHON])
def test_real_markers_agree_with_readelf(dwfind, file):
    expected = [
        (provider, name, hex(int(at, 16)), file_offset(file, int(at, 16)), operands)
        + (file_offset(file, int(semaphore, 16)) if int(semaphore, 16) else None,)
        for provider, name, at, semaphore, operands in NOTE.findall(run("readelf", "-n", file).out)
    ]
    keys = ("provider", "name", "address", "file_offset", "operands", "semaphore_offset")
    records = dwfind("--markers", file, "--json").records
    assert len(expected) >= 3
    assert sorted(tuple(record[key] for key in keys) for record in records) == sorted(expected)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("*throw", ["rethrow", "throw"]),
        ("%sdt_libstdcxx:c*", ["catch"]),
        ("!throw", ["catch", "rethrow"]),
    ],
)
def test_filter(dwfind, text, names):
    lines = dwfind("-x", LIBSTDCXX, "--markers", text).lines
    assert [line.split()[0] for line in lines] == [f"%sdt_libstdcxx:{name}" for name in names]


def test_what_is_absent_is_explained(dwfind, build):
    assert (
        "no SDT markers"
        in dwfind("--markers", build("gcc -fPIC -shared", "kernel/flow.c"), status=1).err
    )
    assert "no marker" in dwfind("--markers", "zzz", LIBSTDCXX, status=1).err
    assert "%sdt_libstdcxx:throw" in dwfind("-D", "%sdt_libstdcxx:trow", LIBSTDCXX, status=1).err
    assert "needs a program" in dwfind("--markers", status=2).err


def test_a_moved_file_is_adjusted_by_its_base(dwfind, with_operands):
    file = with_operands("", flags="-DSHIFT=0x100")
    symbols = symbol_addresses(file)
    (line,) = dwfind("-D", "%sdt_test:spot", file).lines
    place, semaphore = (file_offset(file, at) for at in (symbols["spot"], symbols["counter"] + 16))
    assert line == f"p:sdt_test/spot {file}:{place}({semaphore})"


@pytest.mark.parametrize(
    ("tools", "operands", "fetches"),
    [
        (
            "",
            "8@%rdi -4@%r8d 1@%sil -1@%al 2@%dx -4@-20(%rbp) 8@(%rsp) -4@$-5 8f@16(%rax)",
            r"%di:u64 %r8:s32 %si:u8 %ax:s8 %dx:u16 -20(%bp):s32 +0(%sp):u64 \-5:s32 +16(%ax):x64",
        ),
        ("", "%rax -8(%rbp)", "%ax:u64 -8(%bp):u64"),
        ("i686-linux-gnu-", "4@%esi -2@8(%ebp) 1@%cl", "%si:u32 +8(%bp):s16 %cx:u8"),
        (
            "aarch64-linux-gnu-",
            "8@x0 -4@w19 -4@[sp, 12] 8@[x1] 4@7 8@xzr",
            r"%x0:u64 %x19:s32 +12(%sp):s32 +0(%x1):u64 \7:u32 \0:u64",
        ),
        ("arm-linux-gnueabihf-", "4@r3 -4@[fp, #-8] -4@#5", r"%r3:u32 -8(%fp):s32 \5:s32"),
        ("powerpc64le-linux-gnu-", "8@9 -4@96(31) -4@i5", r"%gpr9:u64 +96(%gpr31):s32 \5:s32"),
        ("s390x-linux-gnu-", "8@%r2 -4@164(%r15) -4@5", r"%r2:u64 +164(%r15):s32 \5:s32"),
        ("riscv64-linux-gnu-", "8@a0 -4@-20(s0) -4@5", r"%a0:u64 -20(%s0):s32 \5:s32"),
    ],
)
def test_operands(dwfind, with_operands, tools, operands, fetches):
    (line,) = dwfind("-D", "%sdt_test:spot", with_operands(operands, tools)).lines
    assert line.split()[2:] == [f"arg{n}={fetch}" for n, fetch in enumerate(fetches.split(), 1)]


def test_a_global_is_fetched_from_the_probe(dwfind, with_operands):
    file = with_operands("8@8+counter(%rip)")
    symbols = symbol_addresses(file)
    distance = symbols["counter"] + 8 - symbols["spot"]
    assert dwfind("-D", "%sdt_test:spot", file).out.split()[2:] == [f"arg1=+{distance}(%ip):u64"]


@pytest.mark.parametrize(
    ("operand", "reason"),
    [
        ("8@(%rax,%rdx,8)", "two registers"),
        ("8f@%xmm0", "vector"),
        ("4@%fs:-4", "thread-local"),
        ("16@(%rax)", "size"),
        ("4@gone(%rip)", "stripped"),
        ("1@%ah", "cannot fetch"),
        ("8@QWORD PTR [rbp-8]", "cannot fetch"),
    ],
)
def test_an_operand_that_cannot_be_fetched_keeps_its_number(dwfind, with_operands, operand, reason):
    result = dwfind("-D", "%sdt_test:spot", with_operands(operand + " 8@%rdi"))
    assert result.out.split()[2:] == ["arg2=%di:u64"]
    assert reason in result.err and operand in result.err
