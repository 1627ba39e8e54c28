"""Each fetch is carried out on a running program, and must give the value in the source."""

import shutil

import pytest
from support.known_values import PROBES, SOURCES, expected, queries
from support.replay import MACHINES, replay
from support.running import run

# gdb sees no return probe, and a loop that starts at the entry is hit for each round.
EVENTS = [event for event in PROBES if event not in ("returned", "loop")]

HOST_BUILDS = [
    "gcc -O2 -gdwarf-5",
    "gcc -O2 -gdwarf-4 -no-pie -fcf-protection=full",
    "gcc -O2 -gdwarf-2",
    "gcc -O0 -g -fomit-frame-pointer",
    "gcc -O2 -g -flto",
    "gcc -O2 -gdwarf-5 -gsplit-dwarf",
    "gcc -O2 -gdwarf-4 -gsplit-dwarf",
    "gcc -O2 -gdwarf-4 -fdebug-types-section",
    "clang-19 -O2 -gdwarf-5",
    "clang-19 -O2 -gdwarf-4 -fno-omit-frame-pointer",
    "clang-19 -O2 -gdwarf-5 -gsplit-dwarf",
    "clang-19 -O0 -g",
]


def check(dwfind, program, machine, refused):
    for event in refused:
        assert "cannot fetch" in dwfind(program, *queries([event]), status=1).err
    events = [event for event in EVENTS if event not in refused]
    records = dwfind(program, "--json", *queries(events)).records
    order = MACHINES[machine].order
    assert replay(program, records, machine) == {
        event: [expected(event, order)] for event in events
    }


@pytest.mark.parametrize("command", HOST_BUILDS)
def test_each_kind_of_debuginfo(dwfind, build, command):
    # Optimising, clang gives no location to the second half of a register.
    lost = ["halves"] if command.startswith("clang-19 -O2") else []
    check(dwfind, build(command, *SOURCES), "x86-64", lost)


def test_dwz(dwfind, build, tmp_path):
    copies = [shutil.copy(build(HOST_BUILDS[0], *SOURCES), tmp_path / name) for name in "ab"]
    run("dwz", "-m", tmp_path / "common", *copies)
    check(dwfind, copies[0], "x86-64", [])


@pytest.mark.parametrize("flags", ["-O2 -gdwarf-5", "-O0 -gdwarf-4"])
@pytest.mark.parametrize("machine", [name for name in MACHINES if name != "x86-64"])
def test_each_machine(dwfind, build, machine, flags):
    # On s390x tracefs has no program counter, by which to find the globals of a PIE.
    flags += " -no-pie" if machine == "s390x" else ""
    program = build(f"{MACHINES[machine].triple}-gcc {flags}", *SOURCES)
    # On these, GCC gives a struct that comes in registers only the slot that it will be copied to.
    is_homed = machine in ("arm", "riscv64") and flags.startswith("-O2")
    check(dwfind, program, machine, ["pair", "halves"] if is_homed else [])


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_site_does_not_move_to_the_head_of_a_loop(dwfind, build, compiler):
    program = build(f"{compiler} -O0 -g", *SOURCES)
    records = dwfind(program, "--json", *queries(["loop"])).records
    assert replay(program, records) == {"loop": [[3]]}
