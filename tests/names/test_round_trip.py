"""Every name that dwfind prints selects that function when it is typed back."""

import random
from collections import defaultdict

import pytest
from support.corpus import corpus
from support.programs import TESTDATA
from support.running import run

PROGRAMS = {
    "c": ("gcc -O2 -g", "entries/shapes.c"),
    "g++": ("g++ -O2 -g", "names/forms.cc"),
    "clang++": ("clang++-19 -O2 -g", "names/forms.cc"),
    "g++ generated": ("g++ -g", "names/generated.cc"),
    "clang++ generated": ("clang++-19 -g", "names/generated.cc"),
    "rust": ("rustc -g -C opt-level=1 ", "names/forms.rs"),
    "rust v0": ("rustc -g -C opt-level=1 -C symbol-mangling-version=v0", "names/forms.rs"),
}


def sample(items, count):
    """Half at random, and half from those with the rarest punctuation."""
    by_shape = defaultdict(list)
    for item in sorted(items, key=str):
        by_shape["".join(sorted({c for c in item[0] if not c.isalnum()}))].append(item)
    chooser = random.Random(1)
    odd = [chooser.choice(group) for group in sorted(by_shape.values(), key=len)[: count // 2]]
    return odd + chooser.sample(sorted(items, key=str), min(len(items), count // 2))


def sites_of(dwfind, program, name):
    result = dwfind(program, "--json", "-P", name, status=None)
    return result.records, result.err


def lost_functions(dwfind, program, count):
    """Of the names in the list of functions, those that do not lead to their declaration."""
    listed = dwfind(program, "--json", "-F", "*").records
    functions = {(r["function"], r["file"], r["decl_line"]) for r in listed if r["copies"] or r["inlined"]}
    assert functions
    lost = {}
    for name, file, line in sample(functions, count):
        sites, error = sites_of(dwfind, program, name)
        if not any(not file or (s["file"], s["line"]) == (file, line) or s["function"] == name for s in sites):
            lost[name] = error
    return lost


def lost_frames(dwfind, program, count):
    """Of the names of frames, those that do not lead to a site in a function of that name."""
    table = run("nm", "--defined-only", program).lines or run("nm", "-D", "--defined-only", program).lines
    starts = sorted({int(row.split()[0], 16) for row in table})
    queries = "".join(f"{start + offset:#x}\n" for start in starts for offset in (0, 24, 72))
    answers = dwfind(program, "--json", "-A", "-", stdin=queries, status=None).records
    names = {(f["function"],) for a in answers for f in a["frames"] if f["file"] and f["function"]}
    assert names
    lost = {}
    for (name,) in sample(names, count):
        sites, error = sites_of(dwfind, program, name)
        if not any(site["function"] == name for site in sites):
            lost[name] = error
    return lost


@pytest.mark.parametrize("language", PROGRAMS)
def test_small_programs(dwfind, build, language):
    program = build(*PROGRAMS[language])
    assert lost_functions(dwfind, program, 40) == {}
    assert lost_frames(dwfind, program, 40) == {}


def test_go(dwfind, tmp_path):
    run("go", "build", "-o", tmp_path / "forms", TESTDATA / "names/forms.go")
    assert lost_functions(dwfind, tmp_path / "forms", 40) == {}
    assert lost_frames(dwfind, tmp_path / "forms", 40) == {}


@pytest.mark.corpus
def test_a_real_cxx_library(dwfind):
    root = corpus("rados")
    (library,) = root.glob("usr/lib/*/librados.so.2.*")

    def under_root(*arguments, **options):
        return dwfind("--sysroot", root, *arguments, **options)

    assert lost_functions(under_root, library, 30) == {}
    assert lost_frames(under_root, library, 30) == {}
