"""-p and --target-ns, on processes that the tests start."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.debug_files import (
    STORE,
    assert_reads_debuginfo,
    build_id_path,
    copy,
    keep_debug,
    strip,
)


@contextmanager
def running(*command):
    """Gives the process ID of store.c, and the address at which it has `restock`."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process.pid, process.stdout.readline().decode().strip()


def probed_file(dwfind, *target):
    (definition,) = dwfind(*target, "-D", "restock").lines
    return Path(definition.split()[1].rpartition(":")[0])


@pytest.mark.parametrize("flags", ["-pie", "-no-pie", "-fuse-ld=lld"])
def test_load_addresses(dwfind, build, flags):
    program = build(f"gcc -O2 -g {flags}", STORE)
    with running(program) as (pid, address):
        assert address in dwfind("-p", pid, "-x", "prog", "-P", "restock").out
        (record,) = dwfind("-p", pid, "--json", "-A", address).records
        assert (record["symbol"], record["offset"]) == ("restock", 0)
        assert probed_file(dwfind, "-p", pid) == program


def test_libraries(dwfind, build):
    with running(build("gcc -O2 -g", STORE)) as (pid, _):
        assert "/libc.so.6:0x" in dwfind("-p", pid, "-x", "libc", "-D", "malloc bytes").out
        dwfind("-p", pid, "-x", "libc", "-P", "restock", status=1)
        assert "has not loaded libm" in dwfind("-p", pid, "-x", "libm", "-F", status=2).err


@pytest.mark.parametrize("order", [1, -1])
def test_a_library_is_not_taken_for_one_whose_name_starts_alike(dwfind, build, order):
    names = ["libstore.so", "libstore-extra.so"][::order]
    libraries = [str(build("gcc -O2 -g -shared -fPIC", STORE, name=name)) for name in names]
    preload = "LD_PRELOAD=" + ":".join(libraries)
    with running("env", preload, build("gcc -O2 -g", STORE)) as (pid, _):
        (record,) = dwfind("-p", pid, "--json", "-A", "libstore:restock+0").records
        assert Path(record["target"]).name == "libstore.so"


def test_replaced_program(dwfind, build, tmp_path):
    program = build("gcc -O2 -g", STORE)
    path = copy(program, tmp_path / "prog")
    with running(path) as (pid, _):
        copy(build("gcc -O0 -g", STORE), tmp_path / "new").replace(path)
        assert_reads_debuginfo(dwfind, program, "-p", pid, "-x", "prog")
        assert probed_file(dwfind, "-p", pid).read_bytes() == program.read_bytes()
        assert dwfind("-p", pid, "-D", "restock").out.startswith("p:probe_prog/restock ")


def test_replaced_library(dwfind, build, tmp_path):
    library = build("gcc -O2 -g -shared -fPIC", "values/library.c", name="liblevel.so")
    path = copy(library, tmp_path / "liblevel.so")
    with running("env", f"LD_PRELOAD={path}", build("gcc -O2 -g", STORE)) as (pid, _):
        copy(build("gcc -O0 -g -shared -fPIC", STORE), tmp_path / "new").replace(path)
        query = ("-p", pid, "-x", "liblevel", "-D", "report")
        try:
            next(Path(f"/proc/{pid}/map_files").iterdir()).open().close()
        except PermissionError:
            assert "root" in dwfind(*query, status=2).err
            return
        event, place = dwfind(*query).out.split()
        assert event == "p:probe_liblevel/report"
        assert Path(place.rpartition(":")[0]).read_bytes() == library.read_bytes()


@pytest.mark.namespaces
def test_another_mount_namespace(dwfind, build, tmp_path):
    """The path that the process runs leads to another file here."""
    program = build("gcc -O2 -g", STORE)
    stripped = strip(program, tmp_path / "inside/prog")
    keep_debug(program, tmp_path / "debug" / build_id_path(program))
    path = copy(build("gcc -O0 -g", STORE), tmp_path / "seen/prog")
    mounts = f"mount --bind {stripped.parent} {path.parent} && mount --bind {tmp_path}/debug /usr/lib/debug"
    with running("unshare", "-Urm", "sh", "-c", f"{mounts} && exec {path}") as (pid, _):
        for target in (["-p", pid, "-x", "prog"], ["--target-ns", pid, "-x", path]):
            assert_reads_debuginfo(dwfind, program, *target)
            assert probed_file(dwfind, *target).samefile(stripped)


@pytest.mark.namespaces
def test_changed_root(dwfind, build, tmp_path):
    program = build("gcc -O2 -g -static", STORE)
    stripped = strip(program, tmp_path / "bin/prog")
    keep_debug(program, tmp_path / "usr/lib/debug/bin/prog.debug")
    with running("unshare", "-Ur", f"--root={tmp_path}", "/bin/prog") as (pid, _):
        assert_reads_debuginfo(dwfind, program, "-p", pid)
        assert probed_file(dwfind, "--target-ns", pid, "-x", "prog").samefile(stripped)
