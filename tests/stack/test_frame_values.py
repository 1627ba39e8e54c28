"""--full, against the values that the sources give their variables."""

import pytest
from support.running import run
from support.stacks import MACHINES, emulated_core, functions, native_core, record

SOURCE = "stacks/values.c"
COMPILERS = {
    "gcc": "{}-gcc -O2 -g",
    "gcc-dwarf4": "{}-gcc -O2 -gdwarf-4",
    "clang": "clang-19 --target={} -O2 -g",
    "unoptimised": "{}-gcc -O0 -g",
}
# In holds(), their lists have nothing for the call, on one machine or on both.
UNLOCATED = {"gcc": ["pair"], "gcc-dwarf4": ["pair"], "clang": ["scale", "depth", "is_set"]}
BOTH = ["x86-64", "aarch64"]


class Unknown:
    """Equals a missing value, and the true one."""

    def __init__(self, true):
        self.true = true

    def __eq__(self, other):
        return other is None or other == self.true


@pytest.fixture
def crash(dwfind, build, tmp_path):
    def frames(machine, compiler, source, *arguments):
        command = COMPILERS.get(compiler, compiler).format(MACHINES[machine].triplet)
        program = build(command, source)
        if machine == "x86-64":
            where = [native_core(tmp_path, program, *arguments)]
        else:
            core = emulated_core(tmp_path, machine, program, *arguments)
            where = [core, "-x", program, "--sysroot", MACHINES[machine].root]
        (stack,) = dwfind("--stack", *where, "--full", "--json").records
        return stack["frames"]

    return frames


def values_in(frames, function):
    return next(frame["values"] for frame in frames if function in (frame["function"] or ""))


@pytest.mark.parametrize("machine", BOTH)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_values_of_c(crash, machine, compiler):
    frames = crash(machine, compiler, SOURCE)
    holds = values_in(frames, "holds")
    assert int(holds["job"].pop("next"), 16) > 0
    expected = {
        "job": {"id": 7, "state": "BUSY", "name": "backup", "urgent": 1, "tries": 19, "sizes": [1, -2, 3]},
        "pair": {"low": 11, "high": -12},
        # qemu dumps no floating-point registers, and a caller may keep it in one.
        "scale": 1.5 if machine == "x86-64" else Unknown(1.5),
        "text": "constant",
        "bad": "0x40",
        "callback": "crash",
        "calls": 41,
        "depth": 4,
        "depth#2": 3,
        "is_set": True,
        "buffer": "local",
    }
    assert holds == expected | {name: Unknown(expected[name]) for name in UNLOCATED.get(compiler, [])}
    assert values_in(frames, "inlined") == {"width": 6, "base": Unknown(7), "area": Unknown(42)}
    second = Unknown(-5) if compiler == "clang" else -5
    assert values_in(frames, "forgets") == {"first": 1234, "second": second, "from_global": Unknown(999)}
    assert frames[0]["values"] == {"code": 77, "ratio": 2.5 if machine == "x86-64" else Unknown(2.5)}
    assert [frame["arguments"] for frame in frames[:3]] == [
        ["code", "ratio"],
        ["first", "second", "from_global"],
        ["width", "base"],
    ]


@pytest.mark.parametrize("machine", BOTH)
@pytest.mark.parametrize("compiler", ["{}-g++ -O2 -g -std=c++17", "clang++-19 --target={} -O2 -g -fstandalone-debug"])
def test_values_of_cxx(crash, machine, compiler):
    frames = crash(machine, compiler, "stacks/values.cc")
    account = {"id": 5, "owner": "a name too long for the small buffer", "amounts": [10, -20, 30]}
    assert values_in(frames, "charge") == {"this": account, "reason": "rent", "amount": 42}
    settle = values_in(frames, "settle")
    assert [settle[name] for name in ("account", "limit", "none", "owned")] == [account, 300, "nullopt", {"id": 5}]
    assert int(settle["opaque"], 16) > 0
    assert [settle[name] for name in frames[1]["arguments"][1:]] == ([2, 3] if "clang" in compiler else [Unknown(2), Unknown(3)])


def test_values_of_rust(crash):
    frames = crash("x86-64", "rustc -O -g", "stacks/values.rs")
    assert [frame["method"] for frame in frames if frame["function"] == "values::relay"] == ["tail-call"]
    assert values_in(frames, "values::crash") == {"code": 14}
    assert values_in(frames, "values::relay") == {"code": Unknown(13)}
    order = {"id": 7, "items": [1, -2, 3], "note": {"Some": "fragile"}}
    assert values_in(frames, "values::main") == {"order": order}
    assert values_in(frames, "values::ship") == {
        "order": Unknown(order),
        "label": "express",
        "count": Unknown(12),
        "shape": {"Circle": {"radius": 9}},
        "pair": [-3, True],
        "tree": {"Tagged": {"tag": 4, "inner": "Leaf"}},
    }


@pytest.mark.parametrize("machine", BOTH)
def test_an_entry_value_is_handed_down_any_number_of_frames(crash, machine):
    frames = [frame["values"] for frame in crash(machine, "gcc", SOURCE, "deep") if frame["function"] == "hands_down"]
    assert [(each["token"], each["level"]) for each in frames] == [(4242, level) for level in range(3001)]


@pytest.mark.parametrize("machine", BOTH)
@pytest.mark.parametrize("compiler", ["gcc", "unoptimised", "clang-19 --target={} -O0 -g"])
def test_an_array_of_variable_length(crash, machine, compiler):
    assert values_in(crash(machine, compiler, SOURCE, "late"), "sized_late")["squares"] == [0, 1, 4, 9]


@pytest.mark.parametrize("link", ["gcc", "gcc -static", "gcc -static-pie", "gcc -gsplit-dwarf", "clang-19 -fuse-ld=lld"])
def test_a_thread_local_variable(crash, link):
    assert values_in(crash("x86-64", f"{link} -O2 -g", SOURCE, "late"), "sized_late")["own"] == 51


def test_a_library_does_not_get_the_programs_thread_locals(dwfind, build, tmp_path):
    library = build("gcc -O2 -g -shared -fPIC", SOURCE, name="libvalues.so")
    run("gcc", library, "-o", tmp_path / "runner")
    (stack,) = dwfind("--stack", native_core(tmp_path, tmp_path / "runner", "late"), "--full", "--json").records
    assert values_in(stack["frames"], "sized_late")["own"] == Unknown(51)


def test_a_parameter_that_a_clone_is_not_passed(crash):
    assert values_in(crash("x86-64", "gcc", SOURCE, "clone"), "cloned")["unused"] == 31


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "how, function, true", [("cycle", "ping", {"count": 0, "mark": 3}), ("hook", "forgets", {"first": 11, "second": 40})]
)
def test_a_call_site_says_nothing_of_a_later_jump(crash, compiler, how, function, true):
    values = values_in(crash("x86-64", compiler, SOURCE, how), function)
    assert {name: values[name] for name in true} == {name: Unknown(true[name]) for name in true}


def test_a_register_that_the_callee_overwrote_is_unknown(crash):
    """With no call sites, clang's lists keep each argument in its register to the end of the call."""
    frames = crash("x86-64", "clang-19 -O2 -gdwarf-3", SOURCE, "passed")
    assert values_in(frames, "passes_on") == {"code": None}


@pytest.mark.parametrize("machine", BOTH)
def test_a_register_that_no_callee_writes_is_kept(crash, machine):
    real = 3.5 if machine == "x86-64" else Unknown(3.5)
    assert values_in(crash(machine, "gcc", SOURCE, "trust"), "trusts") == {"whole": 88, "real": real}


def test_text(dwfind, build, tmp_path):
    core = native_core(tmp_path, build("x86_64-linux-gnu-gcc -O2 -g", SOURCE))
    lines = dwfind("--stack", core, "--full").lines
    assert lines[0].endswith(" signal 11 (SIGSEGV at 0x20): nothing is mapped there")
    assert lines[2:4] == ["     arg code=77", "     arg ratio=2.5"]
    assert {"     arg from_global=?", '     var buffer="local"', "     arg bad=0x40"} <= set(lines)
    assert any(line.startswith("     arg job=0x") and ' -> {id=7, state=BUSY, name="backup",' in line for line in lines)
    plain = dwfind("--stack", core).lines
    assert plain[1:] == [line for line in lines[1:] if not line.startswith(" ")]

    (stack,) = dwfind("--stack", core, "--full", "--no-inlines", "--json").records
    assert stack["frames"][2]["values"]["depth"] == 4
    assert "values" not in dwfind("--stack", core, "--json").records[0]["frames"][0]
    for wrong in (["--stack", core, "--format=folded"], ["-L", "main", "-x", core]):
        assert "--full goes with" in dwfind(*wrong, "--full", status=2).err


def test_a_recording_shows_what_its_copy_of_the_stack_holds(dwfind, build, tmp_path):
    program = build("gcc -O2 -g", "stacks/busy_values.c")
    samples = dwfind("--stack", record(tmp_path, program), "--full", "--json").records
    stacks = [sample["frames"] for sample in samples if functions(sample) == ["spin", "work", "main"]]
    assert len(stacks) >= 20
    for frames in stacks:
        work = frames[1]["values"]
        assert int(work.pop("on_heap"), 16) > 0
        assert work == {"on_stack": {"x": 1, "y": 2}, "label": "constant", "passed": 99, "in_data": None}

    result = dwfind("--stack", record(tmp_path, program, options=["-g"]), "--full", "--json")
    assert not any(frame["values"] for sample in result.records for frame in sample["frames"])
    assert "no copy of the stack" in result.err
