"""Compressed sections, and the cache of the inflated ones."""

import os
import random
import re
import stat

import pytest
from support.debug_files import STORE, assert_reads_debuginfo, copy
from support.running import BUILD, run, run_driver

BIG = 3 << 19


def compress(program, path, style="zlib"):
    run("objcopy", f"--compress-debug-sections={style}", copy(program, path))
    return path


def section(file, name, cache):
    result = run_driver("image_facts", file, "section", name, env={"XDG_CACHE_HOME": cache})
    return bytes.fromhex(result.out)


def section_offset(file, name):
    return int(re.search(rf"{name} +\w+ +\w+ (\w+)", run("readelf", "-SW", file).out)[1], 16)


@pytest.mark.parametrize("style", ["zlib", "zlib-gnu", "zstd"])
@pytest.mark.parametrize("flags", ["", "-c"])
def test_formats(dwfind, build, tmp_path, style, flags):
    program = build(f"gcc -O2 -g3 {flags}".strip(), STORE)
    packed = compress(program, tmp_path / "prog", style)
    assert packed.stat().st_size < program.stat().st_size
    assert_reads_debuginfo(dwfind, program, "-x", packed)
    assert "amount" in dwfind("-x", packed, "-V", "restock").out


@pytest.mark.parametrize("machine", ["s390x-linux-gnu", "i686-linux-gnu"])
def test_foreign_headers(dwfind, build, machine):
    program = build(f"{machine}-gcc -O2 -g -gz", STORE)
    assert_reads_debuginfo(dwfind, program, "-x", program)


@pytest.mark.parametrize(
    "field, value, cause",
    [
        (0, 9, "unknown way"),
        (8, 1 << 40, "past the limit"),
        (8, 1 << 30, "past the limit"),
        (8, 99999, "damaged"),
        (32, 0, "damaged"),
    ],
)
def test_damaged_section(dwfind, build, tmp_path, field, value, cause):
    packed = compress(build("gcc -O2 -g", STORE), tmp_path / "prog")
    with packed.open("r+b") as file:
        file.seek(section_offset(packed, ".debug_info") + field)
        file.write(value.to_bytes(8, "little"))
    assert cause in dwfind("-x", packed, "-L", "restock", status=2).err


@pytest.fixture(scope="module")
def twins(build, tmp_path_factory):
    """Two files with one build ID, whose big location lists differ."""
    made = []
    for seed in (1, 2):
        folder = tmp_path_factory.mktemp("twin")
        content = random.Random(seed).randbytes(1024) * (BIG // 1024)
        (folder / "content").write_bytes(content)
        plain = copy(build("gcc -O2 -g", STORE), folder / "plain")
        run("objcopy", f"--update-section=.debug_loclists={folder}/content", plain)
        made.append((compress(plain, folder / "prog"), content))
    return made


def entries(cache):
    return sorted((cache / "dwfind").glob("*"))


def test_cache_is_private_and_is_used_again(twins, tmp_path):
    file, content = twins[0]
    assert section(file, "loclists", tmp_path) == content
    (entry,) = entries(tmp_path)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (entry.parent, entry)] == [0o700, 0o600]
    os.link(entry, tmp_path / "first")
    assert section(file, "loclists", tmp_path) == content
    assert entry.samefile(tmp_path / "first")


def test_cache_tells_twins_apart_at_one_path(twins, tmp_path):
    for file, content in twins * 2:
        assert section(copy(file, tmp_path / "prog"), "loclists", tmp_path) == content
    first, second = entries(tmp_path)
    first.replace(second)
    for file, content in twins:
        assert section(copy(file, tmp_path / "prog"), "loclists", tmp_path) == content


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: os.truncate(entry, BIG // 2),
        lambda entry: entry.write_bytes(b"\xff\xff" + entry.read_bytes()[2:]),
        lambda entry: (entry.unlink(), os.mkfifo(entry)),
        lambda entry: (entry.unlink(), entry.symlink_to("/dev/zero")),
    ],
)
def test_damaged_entry_is_replaced(twins, tmp_path, damage):
    file, content = twins[0]
    section(file, "loclists", tmp_path)
    (entry,) = entries(tmp_path)
    damage(entry)
    assert section(file, "loclists", tmp_path) == content
    assert entry.read_bytes()[:BIG] == content


def test_unusable_cache_changes_no_answer(twins, tmp_path):
    file, content = twins[0]
    assert section(file, "loclists", "/proc/no/cache") == content
    limited = run(
        "prlimit",
        "--fsize=4096",
        BUILD / "tests/image_facts",
        file,
        "section",
        "loclists",
        env={"XDG_CACHE_HOME": tmp_path},
    )
    assert bytes.fromhex(limited.out) == content
    (tmp_path / "dwfind").chmod(0o777)
    assert section(file, "loclists", tmp_path) == content
    assert not entries(tmp_path)


def test_cache_drops_the_oldest_entries(twins, tmp_path):
    (tmp_path / "dwfind").mkdir(0o700)
    old = [tmp_path / "dwfind" / (digit * 32) for digit in "123"]
    for age, path in enumerate(old):
        path.touch()
        os.truncate(path, 3 << 29)
        os.utime(path, (0, 1000 - age))
    section(twins[0][0], "loclists", tmp_path)
    assert [path.exists() for path in old] == [True, True, False]
    assert len(entries(tmp_path)) == 3


def test_only_needed_sections_are_inflated(dwfind, twins, tmp_path):
    file, env = twins[0][0], {"XDG_CACHE_HOME": tmp_path}
    dwfind("-x", file, "-F", "restock", env=env)
    dwfind("-x", file, "--no-cache", "-V", "restock", env=env, status=None)
    assert not entries(tmp_path)
    dwfind("-x", file, "-V", "restock", env=env, status=None)
    assert len(entries(tmp_path)) == 1
