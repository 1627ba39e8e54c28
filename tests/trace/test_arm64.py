"""--trace on arm64, by a dwfind that is built for it. Expected values are those of calls.c."""

import errno
import re

import pytest
from support.corpus import corpus
from support.guest import Guest
from support.programs import TESTDATA, line_of
from support.running import ROOT, run
from support.traces import LINE_COUNTS, run_steps

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

SOURCE = "trace/calls.c"
FOLDERS = ("usr/lib/aarch64-linux-gnu", "lib/aarch64-linux-gnu")
CROSS_FILE = """
[binaries]
c = ['aarch64-linux-gnu-gcc', '-B{links}']
ar = 'aarch64-linux-gnu-ar'
pkgconfig = 'pkg-config'
[properties]
sys_root = '{root}'
pkg_config_libdir = '{root}/usr/lib/aarch64-linux-gnu/pkgconfig:{root}/usr/share/pkgconfig'
[built-in options]
c_args = ['-idirafter', '{root}/usr/include', '-idirafter', '{root}/usr/include/aarch64-linux-gnu']
c_link_args = {link}
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
"""
STEPS = {
    "kernel": "dwfind --json --trace vfs_read --trace 'vfs_read%return n=$arg3:u64 r=$retval:s64 if $arg3 < 20' -- ./calls reads",
    "lines": "dwfind -x calls --json --count --trace 'check:*' -- ./calls sales",
    "path": "dwfind -x calls --json --path --trace check -- ./calls sales",
    "threads": "dwfind -x calls --json --trace descend --trace 'descend%exit depth tag $retval' -- ./calls threads",
    "goroutines": "dwfind -x moves --json --trace main.serve --trace 'main.serve%exit ticket $retval' -- ./moves",
}


def add_with_libraries(guest, program, path, folders):
    guest.add(program, path)
    for name in re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", program).out):
        if not (guest.root / "lib" / name).exists():
            add_with_libraries(guest, next(f / name for f in folders if (f / name).exists()), f"/lib/{name}", folders)


def build_dwfind(folder, root):
    # The links for the linker lead to /lib, which is not the root's.
    links = folder / "links"
    links.mkdir()
    for link in (root / FOLDERS[0]).glob("*.so"):
        if link.is_symlink() and link.readlink().is_absolute():
            (links / link.name).symlink_to(root / link.readlink().relative_to("/"))
    (links / "libiberty.a").symlink_to(root / FOLDERS[0] / "libiberty.a")
    options = ["-L/usr/aarch64-linux-gnu/lib", f"-L{root / FOLDERS[0]}"]
    options += [f"-Wl,-rpath-link,{root / each}" for each in FOLDERS]
    (folder / "cross").write_text(CROSS_FILE.format(root=root, links=links, link=options))
    run("meson", "setup", "--cross-file", folder / "cross", "--buildtype=plain", folder / "build", ROOT)
    run("ninja", "-C", folder / "build", "dwfind", timeout=1200)
    return folder / "build"


@pytest.fixture(scope="module")
def steps(tmp_path_factory, build):
    folder, root = tmp_path_factory.mktemp("arm64"), corpus("arm64-libraries")
    built = build_dwfind(folder, root)
    guest = Guest(folder, "arm64")
    folders = [built / "src", *(root / each for each in FOLDERS)]
    add_with_libraries(guest, built / "dwfind", "/usr/bin/dwfind", folders)
    guest.add(build("aarch64-linux-gnu-gcc -O2 -g -static -pthread -idirafter /usr/include/x86_64-linux-gnu", SOURCE), "calls")
    guest.add(TESTDATA / SOURCE)
    environment = {"GOCACHE": folder.parent / "go-cache", "GOARCH": "arm64"}
    run("go", "build", "-o", guest.root / "payload/moves", TESTDATA / "trace/moves.go", env=environment)
    return run_steps(guest, STEPS, "-smp", 2)


def paired(step):
    return sorted(tuple(hit["values"].values()) for hit in step.records if "duration" in hit)


def test_each_run_succeeds_and_leaves_nothing(steps):
    assert {name: (step.status, step.left) for name, step in steps.items()} == dict.fromkeys(STEPS, (0, ""))


def test_returns_in_the_kernel(steps):
    assert paired(steps["kernel"]) == [(11, 11), (12, -errno.EBADF), (13, 13)]


def test_counts_of_lines(steps):
    by_line = {count["line"]: count["count"] for count in steps["lines"].records}
    assert {text: by_line.get(line_of(SOURCE, text)) for text in LINE_COUNTS} == LINE_COUNTS


def test_paths_have_the_same_lines(steps):
    ran = [line["line"] for call in steps["path"].records for line in call["lines"]]
    assert {text: ran.count(line_of(SOURCE, text)) for text in LINE_COUNTS} == LINE_COUNTS


def test_exits_of_threads_and_goroutines(steps):
    exits = paired(steps["threads"])
    assert len(exits) == 18 and all(result == tag + depth + 1 for depth, tag, result in exits)
    assert paired(steps["goroutines"]) == [(n, 1000 + n) for n in range(1, 21)]
