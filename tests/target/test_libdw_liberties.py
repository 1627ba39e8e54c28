"""What dwfind relies on in elfutils, though its documentation does not promise it."""

import re
import shutil

import pytest
from support.debug_files import STORE, copy
from support.programs import TESTDATA
from support.running import run, run_driver


def dies_by_readelf(file):
    listing = run("readelf", "--debug-dump=info,no-follow-links", file).out
    return len(re.findall(r"Abbrev Number: [1-9]", listing))


@pytest.mark.parametrize("style", ["none", "zlib", "zlib-gnu", "zstd"])
@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5 -flto", "-g -c"])
def test_libdw_reads_our_bytes_through_our_handles(build, tmp_path, style, flags):
    program = build(f"gcc -O2 {flags}", STORE)
    packed = copy(program, tmp_path / "prog")
    run("objcopy", f"--compress-debug-sections={style}", packed)
    assert int(run_driver("libdw_liberties", packed).out) == dies_by_readelf(program)


def test_a_compressed_file_still_leads_libdw_to_the_dwo_beside_it(tmp_path):
    """libdw needs the descriptor for that, so it cannot be given an inflated image in memory."""
    built, moved = tmp_path / "built", tmp_path / "moved"
    built.mkdir()
    flags = ["-O2", "-g", "-gsplit-dwarf", "-Wl,--compress-debug-sections=zlib"]
    run("gcc", *flags, TESTDATA / STORE, cwd=built)
    shutil.move(built, moved)
    (dwo,) = moved.glob("*.dwo")
    assert int(run_driver("libdw_liberties", moved / "a.out").out) == dies_by_readelf(dwo)
