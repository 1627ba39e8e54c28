"""The scan and the quick reader find all that a plain libdw walk finds, for every name."""

import shutil

import pytest
from support.corpus import corpus
from support.running import BUILD, run, run_driver

C = ("cases/lto_cross_unit/main.c", "cases/lto_cross_unit/lib.c")
CXX = ("names/forms.cc",)
BUILDS = [
    ("gcc -O2 -gdwarf-2 -gstrict-dwarf", C),
    ("gcc -O2 -gdwarf-3", C),
    ("gcc -O2 -g -flto", C),
    ("gcc -O2 -gdwarf-4 -gdwarf64 -flto", C),
    ("gcc -O2 -g -fno-merge-debug-strings", C),
    ("gcc -O2 -g -c", C[:1]),
    ("clang-19 -O2 -g -flto -fuse-ld=lld", C),
    ("clang-19 -O2 -gdwarf-5 -gdwarf64", C),
    ("s390x-linux-gnu-gcc -O2 -g -flto", C),
    ("i686-linux-gnu-gcc -O2 -gdwarf-4", C),
    ("g++ -O1 -g", CXX),
    ("g++ -O2 -gdwarf-4 -gsplit-dwarf", CXX),
    ("g++ -O2 -gdwarf-5 -gsplit-dwarf", CXX),
    ("g++ -O2 -g -fdebug-types-section -ffunction-sections -Wl,--gc-sections", CXX),
    ("clang++-19 -O1 -g", CXX),
    ("clang++-19 -O2 -g -gsplit-dwarf", CXX),
]


def names_compared(program, *stride):
    words = run_driver("plain_walk", program, *stride).out.split()
    assert words[-2:] == ["0", "differences"]
    return int(words[2])


@pytest.mark.parametrize("command, sources", BUILDS, ids=[command for command, _ in BUILDS])
def test_compiled(build, command, sources):
    assert names_compared(build(command, *sources)) >= 5


def test_shared_through_dwz(build, tmp_path):
    programs = [tmp_path / "one", tmp_path / "two"]
    for program, level in zip(programs, "12"):
        shutil.copy(build(f"g++ -O{level} -g", *CXX), program)
    run("dwz", "-m", tmp_path / "common", *programs)
    assert "(alt" in run("readelf", "-wi", programs[1]).out
    assert names_compared(programs[1]) > 100


def test_our_own_library():
    assert names_compared(BUILD / "src/libdwfind.so", 10) > 50


@pytest.mark.corpus
@pytest.mark.parametrize("name, stride", [("vmlinux", 500), ("python", 10)])
def test_real_files(name, stride):
    assert names_compared(corpus(name), stride) > 100


def test_the_vector_sieve_agrees_with_the_portable_one():
    assert int(run_driver("sieve_check").out) > 10000
