"""Debug and dwz files are found wherever distributions put them, and only the right ones."""

import pytest
from support.debug_files import (
    STORE,
    assert_reads_debuginfo,
    build_id_path,
    copy,
    keep_debug,
    strip,
)
from support.running import run


@pytest.fixture
def program(build):
    return build("gcc -O2 -g", STORE)


@pytest.fixture
def other(build):
    return build("gcc -O2 -g -DSTEP=5", STORE)


@pytest.mark.parametrize(
    "place",
    [
        "usr/bin/p.dbg",
        "usr/bin/.debug/p.dbg",
        "usr/lib/debug/usr/bin/p.dbg",
        "usr/lib/debug/bin/p.dbg",
    ],
)
@pytest.mark.parametrize("id_style", ["sha1", "none"])
def test_debuglink(dwfind, build, tmp_path, place, id_style):
    program = build(f"gcc -O2 -g -Wl,--build-id={id_style}", STORE)
    stripped = strip(program, tmp_path / "usr/bin/prog", keep_debug(program, tmp_path / place))
    assert_reads_debuginfo(dwfind, program, "-x", stripped)
    assert_reads_debuginfo(dwfind, program, "--sysroot", tmp_path, "-x", "/usr/bin/prog")


def test_debug_dir_by_build_id(dwfind, program, tmp_path):
    keep_debug(program, tmp_path / "debug" / build_id_path(program))
    stripped = strip(program, tmp_path / "prog")
    assert_reads_debuginfo(dwfind, program, "-x", stripped, "--debug-dir", tmp_path / "debug")


@pytest.mark.parametrize("id_style, proof", [("sha1", "build ID"), ("none", "CRC")])
def test_another_build_is_refused(dwfind, build, tmp_path, id_style, proof):
    command = f"gcc -O2 -g -Wl,--build-id={id_style}"
    program = build(command, STORE)
    stripped = strip(program, tmp_path / "prog", keep_debug(program, tmp_path / "prog.debug"))
    keep_debug(build(command + " -DSTEP=5", STORE), tmp_path / "prog.debug")
    message = dwfind("-x", stripped, "-P", "weigh", status=1).err
    assert f"prog.debug is from another build: its {proof} differs" in message


def test_a_reused_build_id_is_not_enough(dwfind, build, tmp_path):
    program, twin = (build(f"gcc -O{level} -g -Wl,--build-id=0xc0ffee00", STORE) for level in "20")
    keep_debug(twin, tmp_path / build_id_path(program))
    stripped = strip(program, tmp_path / "prog")
    message = dwfind("-x", stripped, "--debug-dir", tmp_path, "-P", "weigh", status=1).err
    assert "laid out differently" in message


def test_a_wrong_file_does_not_hide_the_right_one(dwfind, program, other, tmp_path):
    stripped = strip(program, tmp_path / "prog", keep_debug(program, tmp_path / ".debug/p.dbg"))
    keep_debug(other, tmp_path / "p.dbg")
    assert_reads_debuginfo(dwfind, program, "-x", stripped)


def test_links_stay_inside_the_sysroot(dwfind, program, tmp_path):
    strip(program, tmp_path / "opt/real")
    keep_debug(program, tmp_path / "opt/real.dbg")
    links = {
        "usr/bin/tool": "/opt/real",
        "usr/lib/debug/" + build_id_path(program): "../" * 30 + "opt/real.dbg",
    }
    for link, target in links.items():
        (tmp_path / link).parent.mkdir(parents=True)
        (tmp_path / link).symlink_to(target)
    for name in ("tool", "/usr/bin/tool", tmp_path / "usr/bin/tool"):
        assert_reads_debuginfo(dwfind, program, "--sysroot", tmp_path, "-x", name)
    assert " /opt/real:0x" in dwfind("--sysroot", tmp_path, "-x", "tool", "-D", "restock").out


def test_debug_file_as_the_target_has_no_file_offsets(dwfind, program, tmp_path):
    debug = keep_debug(program, tmp_path / "prog.debug")
    assert assert_reads_debuginfo(dwfind, program, "-x", debug)["file_offset"] is None
    assert not dwfind("-x", debug, "-D", "restock", status=1).out


@pytest.mark.parametrize("style", [[], ["--dwarf-5"]])
def test_dwz_file(dwfind, program, other, tmp_path, style):
    recorded = "/usr/lib/debug/.dwz/store.debug"
    common = tmp_path / recorded.lstrip("/")
    common.parent.mkdir(parents=True)
    first = copy(program, tmp_path / "usr/bin/first")
    run("dwz", *style, "-m", common, "-M", recorded, first, copy(other, tmp_path / "second"))
    assert_reads_debuginfo(dwfind, program, "-x", first)
    assert_reads_debuginfo(dwfind, program, "--sysroot", tmp_path, "-x", "first")
    moved = copy(first, tmp_path.with_name(tmp_path.name + "-moved"))
    assert_reads_debuginfo(dwfind, program, "-x", moved, "--debug-dir", tmp_path / "usr/lib/debug")

    keep_debug(other, common)
    message = dwfind("-x", first, "-P", "weigh", status=1).err
    assert f"dwz file {recorded}" in message and "from another build" in message


def test_dwz_file_with_only_strings(dwfind, tmp_path):
    for kind in ("int", "long"):
        source = f"{kind} doubled_amount({kind} shared_name) {{ return shared_name * 2; }}"
        run("gcc", "-O2", "-g", "-shared", "-xc", "-", "-o", tmp_path / kind, stdin=source)
    run("dwz", "-m", "common", "int", "long", cwd=tmp_path)
    assert ".debug_info" not in run("readelf", "-SW", tmp_path / "common").out
    assert "int\tshared_name" in dwfind("-x", tmp_path / "int", "-V", "doubled_amount").out


def test_library_by_bare_name(dwfind, build, tmp_path):
    library = build("gcc -O2 -g -shared -fPIC", STORE)
    copy(library, tmp_path / "opt/lib/libstore.so.10")
    copy(build("gcc -O0 -shared -fPIC", STORE), tmp_path / "opt/lib/libstore.so.9")
    (tmp_path / "opt/lib/libstore.so").write_text("INPUT(libstore.so.10)\n")
    (tmp_path / "etc/ld.so.conf.d").mkdir(parents=True)
    (tmp_path / "etc/ld.so.conf").write_text("include /etc/ld.so.conf.d/*.conf\n")
    (tmp_path / "etc/ld.so.conf.d/a.conf").write_text("# Ours\n/opt/lib\ninclude ld.so.conf\n")
    assert_reads_debuginfo(dwfind, library, "--sysroot", tmp_path, "-x", "libstore")


def test_program_by_bare_name(dwfind, program, tmp_path):
    copy(program, tmp_path / "bin/tool")
    (tmp_path / "tool").mkdir()
    assert_reads_debuginfo(
        dwfind, program, "-x", "tool", env={"PATH": tmp_path / "bin"}, cwd=tmp_path
    )


def test_installed_libc(dwfind):
    (definition,) = dwfind("-x", "libc", "-D", "malloc bytes").lines
    assert "/libc.so.6:0x" in definition and " bytes=%" in definition


def test_an_import_names_its_library(dwfind, program):
    assert "libc.so.6" in dwfind("-x", program, "-P", "fflush", status=1).err
