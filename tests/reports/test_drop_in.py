"""dwfind under the names addr2line and llvm-symbolizer, byte for byte against those tools."""

import json
import re
import shutil
import subprocess

import pytest
from support.programs import line_of, symbol_addresses
from support.running import run

CRASH, SHAPES = "reports/crash.c", "reports/shapes.cc"
PEERS = {"addr2line": "addr2line", "llvm-addr2line": "llvm-addr2line-19", "llvm-symbolizer": "llvm-symbolizer-19"}
PROGRAMS = [
    ("gcc -O2 -g", CRASH),
    ("gcc -O1 -gdwarf-4 -no-pie", CRASH),
    ("i686-linux-gnu-gcc -O2 -g", CRASH),
    ("gcc -O2", CRASH),
    ("gcc -O2 -s -rdynamic", CRASH),
    ("g++ -O1 -g", SHAPES),
    ("clang++-19 -O2 -g -fdebug-info-for-profiling", SHAPES),
]


def code_addresses(program):
    rows = (line.split() for flag in ("-S", "-SD") for line in run("nm", flag, program).lines)
    spans = {(int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4 and row[2] in "tTW"}
    assert spans
    return "".join(f"{start + at:#x}\n" for start, size in sorted(spans) for at in range(size))


@pytest.fixture
def same(links):
    """Gives the output, which must be that of the real tool."""

    def compare(tool, *arguments, **options):
        ours = run(links / tool, *arguments, **options)
        assert ours.lines == run(PEERS[tool], *arguments, **options).lines
        return ours.out

    return compare


@pytest.fixture(scope="module")
def crash(build):
    return build("clang-19 -O2 -g", CRASH)


@pytest.mark.parametrize("command, source", PROGRAMS)
def test_each_byte_of_code(same, build, command, source):
    program = build(command, source)
    addresses = code_addresses(program)
    assert "main" in same("addr2line", "-afiCe", program, stdin=addresses)
    assert "main" in same("llvm-symbolizer", "--obj", program, stdin=addresses)
    assert "main" in same("llvm-addr2line", "-afi", "-e", program, stdin=addresses)


@pytest.mark.parametrize("flags", ["", "-f", "-i", "-ps", "-apfi", "--functions --demangle=gnu-v3 -r -b elf64-x86-64"])
def test_the_flags_of_addr2line(same, build, flags):
    program = build("g++ -O1 -g", SHAPES)
    out = same("addr2line", *flags.split(), "-e", program, stdin=code_addresses(program) + "1\n\n,\n")
    assert "(discriminator " in out and "??:0" in out


@pytest.mark.parametrize(
    "flags",
    [
        "--no-inlines",
        "--inlining=false --output-style=GNU",
        "-demangle=false -aps",
        "--functions=short --relativenames",
        "-f=none -p --default-arch=x86_64",
        "--verbose",
        "--adjust-vma=0x10 --print-address",
        "--output-style=JSON",
        "--output-style=JSON --no-inlines -p",
    ],
)
def test_the_flags_of_llvm_symbolizer(same, build, flags):
    program = build(*PROGRAMS[-1])
    addresses = "".join(code_addresses(program).splitlines(keepends=True)[0x30:])
    assert "shapes.cc" in same("llvm-symbolizer", *flags.split(), f"-e={program}", stdin=addresses + "0x11\n")


@pytest.mark.parametrize("version", [4, 5])
def test_paths_stay_as_they_are_recorded(same, tmp_path, version):
    for folder in ("build", "src"):
        (tmp_path / folder).mkdir()
    (tmp_path / "src/a.c").write_text("int main(void) { return 0; }\n")
    (tmp_path / "build/b.c").write_text("int other(void) { return 1; }\n")
    flags = [f"-gdwarf-{version}", f"-fdebug-prefix-map={tmp_path}=."]
    run("gcc", *flags, "../src/./a.c", "b.c", cwd=tmp_path / "build")
    options = {"stdin": code_addresses(tmp_path / "build/a.out"), "cwd": tmp_path / "build"}
    assert "./build/../src/./a.c:1" in same("addr2line", **options)
    assert "./build/b.c:1" in same("llvm-symbolizer", "-e", "a.out", **options)
    same("llvm-symbolizer", "-e", "a.out", "--relativenames", **options)


def test_a_separate_debug_file_and_aliases_in_assembly(links, same):
    libc = run("gcc", "-print-file-name=libc.so.6").out.strip()
    rows = (line.split() for line in run("nm", "-D", libc).lines)
    wanted = ("malloc@", "umask@", "__libc_start_main@", "qsort@")
    addresses = [f"0x{row[0]}" for row in rows if row[-1].startswith(wanted)]
    assert "malloc.c" in same("llvm-symbolizer", "--obj", libc, *addresses)
    names = [run(tool, "-fe", libc, *addresses).lines[::2] for tool in (links / "addr2line", "addr2line")]
    assert names[0] == names[1]


@pytest.mark.parametrize("style", ["LLVM", "JSON"])
def test_data_and_frames(same, build, style):
    program = build("clang++-19 -O0 -g", SHAPES)
    symbols = symbol_addresses(program)
    queries = f'DATA "{program}" {symbols["_ZN4yard5gatesE"] + 5:#x}\nDATA {program} 1\n'
    queries += "".join(f"FRAME {program} {symbols[name] + 8}\n" for name in ("main", "_ZL8count_upi", "_start"))
    out = same("llvm-symbolizer", f"--output-style={style}", stdin=queries)
    assert "yard::gates" in out and "total" in out


def test_a_global_has_its_declaration(links, build):
    program = build("gcc -O2 -g", CRASH)
    address = f"{symbol_addresses(program)['tally']:#x}"
    place = f"crash.c:{line_of(CRASH, 'the global')}"
    assert run(links / "llvm-symbolizer", "-e", program, f"DATA {address}").lines[2].endswith(place)
    assert run(links / "addr2line", "-fse", program, address).lines == ["tally", place]


@pytest.mark.parametrize("style", ["LLVM", "JSON"])
def test_queries_that_are_symbols_or_nonsense(same, crash, style):
    flag = f"--output-style={style}"
    assert "fill" in same("llvm-symbolizer", flag, "-e", crash, stdin="fill\nfill+4\nabsent\n\n0xZ\n,\r\n")
    same("llvm-symbolizer", flag, stdin=f'\n{crash}\n"{crash} 1\nFILE:{crash} 1\n')
    same("llvm-symbolizer", flag, "-e", crash, "fill", "1")


def test_symbols_and_sections_for_addr2line(same, build, crash):
    assert "fill" in same("addr2line", "-afie", crash, "fill+0x4", "main", "absent+1")
    unlinked = build("gcc -O2 -g -c", CRASH)
    assert "main" in same("addr2line", "-afe", unlinked, "-j", ".text.startup", "0", "4", "ffff")
    assert "on_fault" in same("addr2line", "-afe", unlinked, "0", "4")


@pytest.mark.parametrize("name", ["/elsewhere/main.c", "below/main.c"])
@pytest.mark.parametrize("flag", ["--basenames", "--relativenames"])
def test_shortened_paths(same, build, tmp_path, name, flag):
    (tmp_path / "main.c").write_text(f'#line 1 "{name}"\nint main(void) {{ return 0; }}\n')
    program = build("clang -g", tmp_path / "main.c")
    assert "main.c:1" in same("llvm-symbolizer", flag, f"-e={program}", stdin=code_addresses(program))


def test_arguments_from_a_file_and_from_the_environment(same, crash, tmp_path):
    (tmp_path / "flags").write_text(f"-f -e '{crash}'\nmain\n")
    assert "main" in same("addr2line", f"@{tmp_path}/flags")
    assert " at " in same("llvm-symbolizer", f"@{tmp_path}/flags", env={"LLVM_SYMBOLIZER_OPTS": "-p -s"})


def test_a_debug_file_by_its_build_id(same, crash, tmp_path):
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", crash).out)[1]
    (tmp_path / ".build-id" / build_id[:2]).mkdir(parents=True)
    run("objcopy", "--only-keep-debug", crash, tmp_path / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug")
    folder, address = f"--debug-file-directory={tmp_path}", hex(symbol_addresses(crash)["fill"])
    assert "crash.c" in same("llvm-symbolizer", folder, f"--build-id={build_id}", address)
    assert "crash.c" in same("llvm-symbolizer", folder, f"BUILDID:{build_id} {address}")


@pytest.mark.parametrize("tool, sentinel", [("addr2line", ["??", "??:0"]), ("llvm-addr2line", [","])])
def test_a_coprocess_answers_each_line_and_the_sentinel(links, crash, tool, sentinel):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["timeout", "60", links / tool, "-e", crash, "-f"], **pipes) as child:
        for name in ("main", "on_fault"):
            print(f"{symbol_addresses(crash)[name]:016x}\n,", file=child.stdin, flush=True)
            answer = [child.stdout.readline().strip() for _ in range(2 + len(sentinel))]
            assert [answer[0], *answer[2:]] == [name, *sentinel]
        child.stdin.close()
    assert child.returncode == 0


@pytest.mark.parametrize("tool", PEERS)
def test_what_is_wrong_is_named(links, crash, tool):
    for flag in ("--frobnicate", "-Z"):
        assert flag in run(links / tool, flag, "-e", crash, "0", status=1).err
    assert "needs an argument" in run(links / tool, "-e", status=1).err
    # It is no file here, though a shell would find it.
    assert "cannot open ./sh" in run(links / tool, "-e", "sh", "0", status=1).err
    assert "dwfind" in run(links / tool, "--version").out + run(links / tool, "--help").out


def test_a_missing_file_does_not_end_the_session(links, same, crash):
    queries = f"/absent 1\nDATA /absent 1\n{crash} {symbol_addresses(crash)['main']}\n"
    assert "main" in same("llvm-symbolizer", stdin=queries)
    first, *_ = run(links / "llvm-symbolizer", "--output-style=JSON", stdin=queries).lines
    assert "/absent" in json.loads(first)["Error"]["Message"]
    assert ".absent" in run(links / "addr2line", "-e", crash, "-j", ".absent", status=1).err


def test_no_line_or_name_of_the_code_before(links, build):
    """The real tools give `_init` for a PLT stub."""
    program = build("gcc -O2 -g", CRASH)
    stub = re.search(r"^(\w+) <malloc@plt>", run("objdump", "-d", program).out, re.M)[1]
    assert run(links / "llvm-symbolizer", "-e", program, f"0x{stub}").lines == ["??", "??:0:0", ""]


def test_a_name_cannot_add_a_line_to_the_protocol(links, build, tmp_path):
    program = shutil.copy(build("gcc -O2", CRASH), tmp_path)
    run("objcopy", "--redefine-sym", "fill=a\nb\x1b", program)
    address = hex(symbol_addresses(build("gcc -O2", CRASH))["fill"])
    assert run(links / "addr2line", "-fe", program, address).lines == ["a\\x0ab\\x1b", "??:?"]
