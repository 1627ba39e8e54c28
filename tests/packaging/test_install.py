"""Installs the build into a folder of its own, and uses it as a user would."""

import json
import re
import shlex
from fnmatch import fnmatch

import pytest
from support.programs import TESTDATA, symbol_addresses
from support.running import BUILD, ROOT, run

HEADERS = sorted((ROOT / "include/dwfind").glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
LANGUAGES = {"c": "-std=c11", "c++": "-std=c++11"}


def introspect(subject):
    return json.loads((BUILD / "meson-info" / f"intro-{subject}.json").read_text())


class Installation:
    def __init__(self, root):
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
        self.root = root
        self.options = {option["name"]: option["value"] for option in introspect("buildoptions")}
        self.compiler = introspect("targets")[0]["target_sources"][0]["compiler"]
        # The build may use an elfutils from elsewhere, to which installing drops the path.
        loaded = run("ldd", BUILD / "src/libdwfind.so").out
        self.elfutils = re.search(r"libdw\.so\S* => (.*)/", loaded)[1]

    def folder(self, option):
        return self.root / self.options["prefix"].lstrip("/") / self.options[option]

    def flags(self, *questions):
        """pkg-config sees no other package, so it fails if ours requires one."""
        environment = {
            "PKG_CONFIG_LIBDIR": self.folder("libdir") / "pkgconfig",
            "PKG_CONFIG_PATH": "",
            "PKG_CONFIG_SYSROOT_DIR": self.root,
        }
        return shlex.split(run("pkg-config", *questions, "libdwfind", env=environment).out)

    def run(self, *argv, **options):
        return run(*argv, env={"LD_LIBRARY_PATH": self.elfutils}, **options)

    def compile(self, language, *arguments):
        options = [LANGUAGES[language], *STRICT, *self.flags("--cflags")]
        return run(*self.compiler, *options, "-x", language, *arguments)

    def link(self, source, language, program):
        self.compile(language, "-c", source, "-o", f"{program}.o")
        options = [f"-Wl,-rpath,{self.folder('libdir')},-rpath-link,{self.elfutils}"]
        sanitizers = self.options["b_sanitize"]  # A list since meson 1.8.
        for sanitizer in [sanitizers] if isinstance(sanitizers, str) else sanitizers:
            options += [f"-fsanitize={sanitizer}"] if sanitizer != "none" else []
        run(*self.compiler, f"{program}.o", *options, *self.flags("--libs"), "-o", program)
        return program


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("root"))


@pytest.fixture(scope="module")
def program(build):
    return build("g++ -g", "packaging/names.cc")


def test_the_files(installed):
    expected = {
        "bindir": ["dwfind"],
        "libexecdir": [f"dwfind/{tool}" for tool in ("addr2line", "llvm-addr2line", "llvm-symbolizer")],
        "libdir": [
            "libdwfind.so",
            "libdwfind.so.1",
            "libdwfind.so.1.1.0",
            "pkgconfig/libdwfind.pc",
        ],
        "includedir": [f"dwfind/{header.name}" for header in HEADERS],
        "mandir": [f"man{page.suffix[1]}/{page.name}" for page in (ROOT / "man").iterdir()],
        "datadir": ["bash-completion/completions/dwfind", "zsh/site-functions/_dwfind"],
    }
    assert {path for path in installed.root.rglob("*") if path.is_file()} == {
        installed.folder(option) / name for option, names in expected.items() for name in names
    }


def test_each_file_is_in_one_debian_package(installed):
    lists = (ROOT / "debian").glob("*.install")
    patterns = [line.split()[0] for file in lists for line in file.read_text().splitlines()]
    for path in (path for path in installed.root.rglob("*") if not path.is_dir()):
        name = str(path).replace(str(installed.folder("libdir")) + "/", "usr/lib/triplet/")
        name = name.replace(str(installed.folder("bindir").parent), "usr")
        assert sum(fnmatch(name, pattern) or fnmatch(name, pattern + "/*") for pattern in patterns) == 1, name


def test_the_command_runs_on_the_installed_library(installed, program):
    command = installed.folder("bindir") / "dwfind"
    assert f"libdwfind.so.1 => {installed.root}/" in run("ldd", command).out
    assert installed.run(command, "-F", "quarry*", program, cwd="/").lines == ["quarry_only_here"]
    assert installed.run(command, "--version").out.split() == [
        "dwfind",
        *installed.flags("--modversion"),
    ]


def test_a_link_stands_in_for_addr2line(installed, program):
    link = installed.folder("libexecdir") / "dwfind/addr2line"
    assert installed.run(link, "-fe", program, hex(symbol_addresses(program)["main"])).lines[0] == "main"


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_example(installed, program, language, tmp_path):
    example = installed.link(ROOT / "examples/sites.c", language, tmp_path / "sites")
    assert installed.run(example, program, "main").lines == [
        f"{symbol_addresses(program)['main']:#x} main"
    ]
    assert "quarry_only_here" in installed.run(example, program, "quarry_only_her", status=1).err


def test_a_caller_sees_the_remedies_that_the_command_words(installed, dwfind, program, tmp_path):
    caller = installed.link(TESTDATA / "packaging/remedies.c", "c", tmp_path / "caller")
    assert installed.run(caller, program, "main;no such line").lines == ["error list-lines main"]
    assert "dwfind -L 'main'" in dwfind(program, "-P", "main;no such line", status=1).err

    bare = tmp_path / "bare"
    run("strip", "--strip-debug", program, "-o", bare)
    assert installed.run(caller, bare, "main").lines == [
        "message add-debug-dir -",
        "caveat add-debug-dir -",
    ]
    assert "--debug-dir" in dwfind(bare, "-P", "main").err
    assert "--debug-dir" in dwfind("--check", bare, status=1).out


def test_options_of_older_and_newer_headers(installed, program, tmp_path):
    asker = installed.link(TESTDATA / "packaging/other_versions.c", "c", tmp_path / "asker")
    assert dict(line.split() for line in installed.run(asker, program).lines) == {
        "older": "answered",
        "newer": "answered",
        "newer-and-set": "usage",
        "unsized": "usage",
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_header_compiles_alone(installed, language, tmp_path):
    """And the macros that start a struct of options have a value for each field."""
    for header in HEADERS:
        source = f"#include <dwfind/{header.name}>\n"
        for name in re.findall(r"#define (DWFIND_\w+_OPTIONS)\b", header.read_text()):
            source += f"struct {name.lower()} some_{name.lower()} = {name};\n"
        (tmp_path / header.stem).write_text(source)
    assert installed.compile(language, "-fsyntax-only", *tmp_path.iterdir()).err == ""


def test_one_header_includes_the_rest():
    included = re.findall(r"#include <dwfind/(.*)>", (ROOT / "include/dwfind/dwfind.h").read_text())
    assert included == [header.name for header in HEADERS if header.name != "dwfind.h"]


def test_the_exported_symbols_are_those_of_the_headers_and_the_version_script(installed):
    library = installed.folder("libdir") / "libdwfind.so"
    rows = [line.split() for line in run("nm", "--dynamic", "--defined-only", library).lines]
    exported = {name.split("@@")[0] for _, kind, name in rows if kind != "A"}
    declarations = "".join(header.read_text() for header in HEADERS)
    assert exported == set(re.findall(r"^DWFIND_API [^(]*?(\w+)\(", declarations, re.MULTILINE))
    assert exported == set(re.findall(r"(dwfind_\S+);", (ROOT / "src/libdwfind.map").read_text()))
