"""ELF files that lack their usual parts."""

import re
import shutil

import pytest
from support.programs import TESTDATA, instructions, line_of, symbol_addresses
from support.running import run
from support.stacks import functions, native_core

LIBRARY = "cases/no_section_headers/lib.c"
CALLER = TESTDATA / "cases/no_section_headers/prog.c"
SHARED = "gcc -O2 -g -shared -fPIC"


def without_headers(file, copy):
    run("llvm-objcopy-19", "--strip-sections", file, copy)
    assert "no sections" in run("readelf", "-S", copy).out
    return copy


def keep_debuginfo(file, folder):
    """Puts it where the file's build ID leads."""
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", file).out)[1]
    path = folder / f".build-id/{build_id[:2]}/{build_id[2:]}.debug"
    path.parent.mkdir(parents=True)
    run("objcopy", "--only-keep-debug", file, path)
    return folder


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -Wl,--hash-style=gnu",
        "gcc -Wl,--hash-style=sysv,-z,noseparate-code",
        "i686-linux-gnu-gcc",
        "s390x-linux-gnu-gcc -Wl,--hash-style=sysv",
    ],
)
def test_symbols_and_cfi_without_section_headers(dwfind, build, tmp_path, compiler):
    full = build(f"{compiler} -O2 -shared -fPIC", LIBRARY)
    bare = without_headers(full, tmp_path / "bare.so")
    assert dwfind(bare, "-F", "*").lines == ["count_one", "count_two"]
    (site,) = dwfind(bare, "--json", "-P", "count_two").records
    assert int(site["address"], 16) == symbol_addresses(full)["count_two"]
    assert "program-headers" in site["notes"]
    assert "from the dynamic segment" in dwfind(bare, "--why", "count_two").out
    rows = [dwfind(file, "--cfi", "count_two").lines[1:] for file in (bare, full)]
    assert len(rows[1]) > 2 and rows[0] == rows[1]


def test_all_of_libc_without_section_headers(dwfind, tmp_path):
    """Its debuginfo is out of reach, since it gets another build ID."""
    libc = run("gcc", "-print-file-name=libc.so.6").out.strip()
    bare = without_headers(libc, tmp_path / "libc.so.6")
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", run("readelf", "-n", libc).out)[1])
    bare.write_bytes(bare.read_bytes().replace(build_id, bytes(len(build_id))))
    exported = re.findall(r" (?:FUNC|IFUNC) +\w+ +\w+ +\d+ (\w+)", run("readelf", "-W", "--dyn-syms", libc).out)
    assert set(dwfind(bare, "-F", "*").lines) == set(exported)
    old = re.search(r"(\w+) T realpath@(GLIBC\S+)", run("nm", "-D", libc).out)
    (site,) = dwfind(bare, "--json", "-P", rf"realpath\@{old[2]}").records
    assert int(site["address"], 16) == int(old[1], 16)
    starts = re.findall(r" FDE .* pc=0*(\w+)\.\.", run("readelf", "-wNf", libc).out)
    rows = dwfind(bare, "--json", *(f"--cfi=0x{start}" for start in starts[-20:])).records
    assert {row["table"] for row in rows} == {".eh_frame"}


def test_a_stack_through_a_library_without_section_headers(dwfind, build, tmp_path):
    full = build(SHARED, LIBRARY)
    run("gcc", "-O2", "-g", CALLER, shutil.copy(full, tmp_path / "libcount.so"), "-o", tmp_path / "prog")
    bare = without_headers(full, tmp_path / "libcount.so")
    core = native_core(tmp_path, tmp_path / "prog")
    (stack,) = dwfind("--stack", core, "--json").records
    assert functions(stack) == ["count_one", "count_two", "main"] and stack["end"] == "complete"
    (stack,) = dwfind("--stack", core, "--json", "--debug-dir", keep_debuginfo(full, tmp_path / "debug")).records
    assert [frame["line"] for frame in stack["frames"][:2]] == [line_of(LIBRARY, "++*p"), line_of(LIBRARY, "int count_two")]
    assert dwfind(bare, "-D", "count_two").out.endswith(f":{instructions(full, 'count_two')[0][1]:#x}\n")


@pytest.mark.parametrize("name", ["prog", "traditional"])
def test_fdes_after_a_terminator(dwfind, build, tmp_path, name):
    program = build.case("eh_frame_gap") / name
    listing = run("readelf", "-wf", program).out
    assert listing.index("ZERO terminator") < listing.rindex(" FDE ")
    result = dwfind("--stack", native_core(tmp_path, program), "--json")
    assert functions(result.records[0]) == ["third", "second", "first", "main"]
    assert "damaged" not in result.err
    findings = dwfind("--check", program, "--json", status=None).records
    assert not [f for f in findings if f.get("code") == "no-cfi" and f["function"] != "_start"]


@pytest.fixture(scope="module", params=["-gdwarf-4", "-gdwarf-5 -fno-asynchronous-unwind-tables"])
def moved(build, tmp_path_factory, request):
    """A library as prelink leaves it, the folder with its older debuginfo, and its full twin."""
    folder = tmp_path_factory.mktemp("prelinked")
    compiler = f"{SHARED} {request.param} -Wl,--build-id=0x{'ab' * 20}"
    sources = ("damage/sample.c", "damage/other.c")
    twin = build(f"{compiler} -Wl,-Ttext-segment=0x3000000000", *sources)
    run("strip", twin, "-o", folder / "unmarked.so")
    run("objcopy", f"--add-section=.gnu.prelink_undo={CALLER}", folder / "unmarked.so", folder / "lib.so")
    return folder / "lib.so", keep_debuginfo(build(compiler, *sources), folder / "debug"), twin


@pytest.mark.parametrize("query", ["-Pscale", "-Pvisit:*", "-Avisit+20", "-Lweigh", "-F*", "--cfi=visit"])
def test_a_prelinked_library_keeps_its_lines(dwfind, moved, query):
    library, debug, twin = moved
    result = dwfind("--debug-dir", debug, library, query)
    assert result.out.replace(str(library), str(twin)) == dwfind(twin, query).out and not result.err


def test_a_prelinked_library_gives_no_variables_at_old_addresses(dwfind, moved):
    library, debug, _ = moved
    assert "prelink --undo" in dwfind("--debug-dir", debug, library, "-D", "visit node", status=2).err
    assert dwfind("--debug-dir", debug, library, "-D", "visit").out.startswith("p:")


def test_only_prelinking_excuses_other_addresses(dwfind, moved):
    library, debug, _ = moved
    result = dwfind("--debug-dir", debug, library.with_name("unmarked.so"), "-L", "visit", status=1)
    assert "laid out differently" in result.err
