"""The index of names only chooses units: with it, without it or with a broken one, answers agree."""

import json
import os
import shutil
import time

import pytest
from support.corpus import corpus
from support.programs import TESTDATA, symbol_addresses
from support.running import run, run_driver

UNITS = 12
FUNCTIONS = 1250  # In each unit: enough DWARF and symbols for the cache to take an interest.
QUERIES = [
    ["-P", "own_7_u03"],
    ["-P", "leaf_u05"],
    ["-L", "own_0_u00"],
    ["-P", "own_88?_u0[12]"],
    ["-F", "own_89*"],
    ["-D", "own_1_u11 step"],
    ["-P", "onw_7_u03"],
]


def check_index(program, step=1):
    return json.loads(run_driver("index_check", program, step).out)


@pytest.mark.parametrize(
    "command, sources",
    [
        ("g++ -O2 -g", ["names/forms.cc"]),
        ("clang++ -O2 -g", ["names/vectors.cc"]),
        ("gcc -O2 -g -fopenmp", ["names/openmp.c"]),
    ],
)
def test_every_name_against_the_scan(build, command, sources):
    counts = check_index(build(command, *sources))
    assert counts["scans"] == counts["names"] > 0


def test_rust_names(build):
    assert check_index(build("rustc -g -C opt-level=1 ", "names/forms.rs"), step=20)["names"] > 1000


def test_go_names(tmp_path):
    run("go", "build", "-o", tmp_path / "forms", TESTDATA / "names/forms.go")
    assert check_index(tmp_path / "forms", step=5)["names"] > 1000


def test_links_between_units(build):
    assert check_index(build("g++ -O2 -g -flto", "names/forms.cc"))["links"] > 0


@pytest.mark.corpus
def test_every_name_of_a_kernel():
    counts = check_index(corpus("vmlinux"), step=int(os.environ.get("DWFIND_SAMPLE", 1000)))
    assert counts["names"] > 50_000 and counts["chosen"] < counts["names"] * counts["units"] / 100


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    """One object, linked many times with other names."""
    folder = tmp_path_factory.mktemp("big")
    (folder / "a.c").write_text(
        "volatile int sink;\n"
        "static inline __attribute__((always_inline)) void leaf_uNN(int n)\n{\n\tsink += n;\n}\n"
        + "".join(f"void own_{n}_uNN(int step)\n{{\n\tleaf_uNN(step);\n}}\n" for n in range(FUNCTIONS))
    )
    run("gcc", "-g", "-fcommon", "-c", "a.c", cwd=folder)
    unit = (folder / "a.o").read_bytes()
    for number in range(UNITS):
        (folder / f"u{number:02}.o").write_bytes(unit.replace(b"_uNN", b"_u%02d" % number))
    run("ld", "-e0", *sorted(folder.glob("u*.o")), "-o", folder / "prog")
    wait_for_a_new_time_stamp()
    return folder / "prog"


def wait_for_a_new_time_stamp():
    time.sleep(0.05)


def answers(dwfind, program, cache, *options):
    results = [dwfind(program, *query, *options, env={"XDG_CACHE_HOME": cache}, status=None) for query in QUERIES]
    return [(result.status, result.out, result.err) for result in results]


@pytest.fixture(scope="module")
def scanned(dwfind, big):
    found = answers(dwfind, big, big.parent / "unused", "--no-cache")
    assert [status for status, _, _ in found] == [0] * (len(QUERIES) - 1) + [1]
    assert f"{symbol_addresses(big)['own_7_u03']:#x}" in found[0][1] and "own_7_u03" in found[-1][2]
    assert not (big.parent / "unused").exists()
    return found


def entries(cache):
    return sorted((cache / "dwfind").glob("*"))


@pytest.mark.parametrize("whole_pass", [["-F"], ["--check"], ["-P", "*_7_u03"], ["-P", "typo"]])
def test_a_pass_over_all_units_leaves_an_index(dwfind, big, scanned, tmp_path, whole_pass):
    dwfind(big, "-P", "own_7_u03", env={"XDG_CACHE_HOME": tmp_path})
    assert entries(tmp_path) == []
    dwfind(big, *whole_pass, env={"XDG_CACHE_HOME": tmp_path}, status=None)
    assert len(entries(tmp_path)) == len(["index", "names", "units", "symbols"])
    for entry in entries(tmp_path):
        os.utime(entry, (0, 0))
    assert answers(dwfind, big, tmp_path) == scanned
    assert all(entry.stat().st_mtime > 0 for entry in entries(tmp_path)), "each is marked when used"


def flip_a_bit(content):
    return content[: len(content) // 2] + bytes([content[len(content) // 2] ^ 1]) + content[len(content) // 2 + 1 :]


@pytest.mark.parametrize("damage", [flip_a_bit, lambda content: content[: len(content) // 2], lambda _: b""])
def test_a_damaged_index_changes_no_answer(dwfind, big, scanned, tmp_path, damage):
    dwfind(big, "-F", env={"XDG_CACHE_HOME": tmp_path})
    sound = {entry: entry.read_bytes() for entry in entries(tmp_path)}
    for entry, content in sound.items():
        entry.write_bytes(damage(content))
        assert answers(dwfind, big, tmp_path) == scanned
        entry.write_bytes(content)


def test_a_file_changed_in_place_gets_no_stale_answer(dwfind, big, tmp_path):
    program = shutil.copy(big, tmp_path / "prog")
    wait_for_a_new_time_stamp()
    cache = {"XDG_CACHE_HOME": tmp_path}
    dwfind(program, "-F", env=cache)
    assert entries(tmp_path)
    before = os.stat(program)
    with open(program, "r+b") as file:
        file.write(big.read_bytes().replace(b"leaf_u05", b"twig_u05"))
    os.utime(program, ns=(before.st_atime_ns, before.st_mtime_ns))
    wait_for_a_new_time_stamp()
    assert len(dwfind(program, "-P", "twig_u05", "--json", env=cache).records) == FUNCTIONS


def test_many_queries_on_one_handle(dwfind, big):
    names = [f"own_{n}_u{n % UNITS:02}" for n in range(100)]
    records = dwfind(big, "--no-cache", "--json", *(f"-P{name}" for name in names)).records
    addresses = symbol_addresses(big)
    assert [int(record["address"], 16) for record in records] == [addresses[name] for name in names]


@pytest.mark.parametrize("point", ["*", "own_*%exit"])
def test_a_glob_is_refused_before_all_its_sites_are_found(dwfind, big, point):
    assert "more than 10 sites" in dwfind(big, "--max-probes", 10, "-P", point, status=1).err


def test_a_glob_at_its_limit_is_not_refused(dwfind, big):
    count = UNITS * FUNCTIONS
    assert len(dwfind(big, "--max-probes", count, "-P", "own_*", "--json").records) == count
    dwfind(big, "--max-probes", count - 1, "-P", "own_*", status=1)
