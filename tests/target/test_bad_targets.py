"""Each way of naming something that is no usable ELF file has its own message."""

import gzip
import os

import pytest
from support.debug_files import STORE, strip


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda path, elf: None, "No such file"),
        (lambda path, elf: path.mkdir(), "is a folder"),
        (lambda path, elf: os.mkfifo(path), "is a pipe"),
        (lambda path, elf: path.symlink_to("/dev/zero"), "is a device"),
        (lambda path, elf: path.symlink_to(path), "symbolic links"),
        (lambda path, elf: path.touch(), "is empty"),
        (lambda path, elf: path.write_text("plain words\n" * 20), "is not an ELF file"),
        (lambda path, elf: path.write_text("#!/bin/sh\n"), "is a script"),
        (lambda path, elf: path.write_bytes(b"!<arch>\n"), "is an archive"),
        (lambda path, elf: path.write_bytes(bytes(0x202) + b"HdrS"), "is a boot image"),
        (lambda path, elf: path.write_bytes(elf[:20]), "is truncated"),
        (lambda path, elf: path.write_bytes(elf[:100]), "is truncated"),
        (lambda path, elf: path.write_bytes(elf[:-1]), "is truncated"),
        (lambda path, elf: path.write_bytes(gzip.compress(elf)[:-99]), "damaged or truncated"),
    ],
)
def test_unusable_file(dwfind, build, tmp_path, make, cause):
    path = tmp_path / "input"
    make(path, build("gcc -O2 -g", STORE).read_bytes())
    result = dwfind("-x", path, "-P", "main", status=2, timeout=20)
    assert cause in result.err and str(path) in result.err and not result.out


def test_stripped_file_names_the_places_and_the_package(dwfind, build, tmp_path):
    program = strip(build("gcc -O2 -g", STORE), tmp_path / "prog")
    message = dwfind("-x", program, "-L", "restock", status=1).err
    for part in ("has no debuginfo", "/usr/lib/debug/.build-id/", "dbgsym", "--debug-dir"):
        assert part in message


def test_a_dwo_file_is_not_said_to_lack_debuginfo(dwfind, build):
    dwo = build("gcc -O2 -g -gsplit-dwarf -c", STORE, name="store.o").with_suffix(".dwo")
    assert "name its program" in dwfind("--check", dwo, status=2).err


def test_an_object_file_is_not_sent_to_the_kernels_package(dwfind, build):
    result = dwfind("--check", build("gcc -O2 -c", STORE, name="store.o"), status=1)
    assert "with -g" in result.out and "kernel" not in result.out + result.err


@pytest.mark.parametrize(
    "target, cause",
    [
        (["-x", "no-such-program"], "no such file, program or library"),
        (["-p", "2147483647"], "there is no process"),
        (["-m", "no_such_module"], "found no module no_such_module"),
        (["-m", "/bin/sh"], "is not a kernel module"),
    ],
)
def test_unknown_name(dwfind, target, cause):
    assert cause in dwfind(*target, "-P", "main", status=2).err
