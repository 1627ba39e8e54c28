"""Both streams are the same with any -j. Under ThreadSanitizer, a race also fails these tests."""

import os
import re
import shutil

import pytest
from support.programs import line_of, symbol_addresses
from support.running import run

pytestmark = pytest.mark.threads

UNITS = 320  # Over 4 MiB of .debug_info, which is scanned and paged in by chunks.
PADDED_SIZE = 70 << 20  # The pages of a file are dropped by chunks too.
LINE = line_of("robust/unit.c", "+= step")
ACTIONS = {
    "lines": ["-L", "shared", "-L", f"unit.c:{LINE}+2"],
    "sites": ["-P", "shared", "-P", f"unit.c:{LINE}", "-P", "own_*:2", "-P", "local%return"],
    "misspelt": ["-P", "own_00x7"],
    "functions": ["-F", "*", "--json"],
    "variables": ["-V", "shared"],
    "definitions": ["-D", "shared step bulk->member_002", "-D", "own_0007 absent"],
    "why": ["--why", "local step", "-v"],
    "die": ["--die", "local"],
    "check": ["--check", "-v"],
    "addresses": ["-A", "-"],
}


def section_offset(file, name):
    return int(re.search(rf"{name} +\w+ +\w+ (\w+)", run("readelf", "-SW", file).out)[1], 16)


def overwrite(file, offset, data):
    with file.open("r+b") as stream:
        stream.seek(offset)
        stream.write(data)


@pytest.fixture(scope="module")
def programs(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    unit = build("gcc -O2 -g -c", "robust/unit.c").read_bytes()
    objects = [folder / f"{number}.o" for number in range(UNITS)]
    for number, path in enumerate(objects):
        path.write_bytes(unit.replace(b"NNNN", b"%04d" % number))
    sound, damaged = folder / "sound", folder / "damaged"
    run("ld", "-e", "own_0000", *objects, "-o", sound)
    run("objcopy", "--compress-debug-sections=zstd", sound, folder / "compressed")

    shutil.copy(sound, damaged)
    start = section_offset(sound, ".debug_info")
    size = 4 + int.from_bytes(sound.read_bytes()[start : start + 4], "little")
    for number in range(10, UNITS, 37):
        overwrite(damaged, start + (number + 1) * size - 100, b"\x7f" * 90)
    os.truncate(sound, PADDED_SIZE)
    return folder


def with_any_jobs(dwfind, *arguments, **options):
    alone, shared = (dwfind("-j", jobs, *arguments, status=None, **options) for jobs in (1, 5))
    assert alone == shared
    return alone


@pytest.mark.parametrize("kind", ["sound", "damaged"])
@pytest.mark.parametrize("action", ACTIONS)
def test_actions(dwfind, programs, kind, action):
    starts = sorted(at for name, at in symbol_addresses(programs / kind).items() if "own" in name)
    stdin = "".join(f"{start + offset:#x}\n" for offset in range(8) for start in starts)
    result = with_any_jobs(dwfind, programs / kind, *ACTIONS[action], stdin=stdin)
    fails = action in ("misspelt", "definitions") or (kind, action) == ("damaged", "check")
    assert result.status == fails, result.err
    assert result.out or action == "misspelt"


def test_compressed_sections(dwfind, programs):
    result = with_any_jobs(dwfind, programs / "compressed", "--no-cache", "-P", "shared", "--json")
    assert len(result.records) == 2 * UNITS


def test_messages_about_many_files_keep_their_order(dwfind, build, tmp_path):
    sound = build("gcc -O2 -g -shared -fPIC -nostdlib", "robust/unit.c")
    offset = section_offset(sound, ".eh_frame")
    files = [tmp_path / f"file{number:02}" for number in range(60)]
    for number, file in enumerate(files):
        if number % 7:
            shutil.copy(sound, file)
            overwrite(file, offset, b"\x7f" * 4)
    result = with_any_jobs(dwfind, "--check", *files)
    assert {int(number) for number in re.findall(r"file(\d\d)", result.err)} == set(range(60))
