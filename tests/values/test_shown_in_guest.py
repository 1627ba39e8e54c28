"""The values that --trace shows in a real kernel, against those that the programs pass."""

import errno
import re

import pytest
from support.guest import Guest
from support.shown_values import ADDRESS, CXX, GO, RESULTS, RUST, build_go, hits_in
from support.traces import add_dwfind, add_vmlinux, run_steps

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

LANGUAGES = {"libstdc++": CXX, "libc++": CXX, "debians-rust": RUST, "rust": RUST, "go": GO}
KERNEL_PROBES = [
    "do_sys_openat2 filename if dfd == -7",
    "vfs_write buf if count == 5000",
    "vfs_read reader=file->f_op->read_iter file->f_inode->i_pipe->head null=((struct file*)pos)->f_inode->i_ino "
    "wild=((struct file*)count)[100].f_flags place=&jiffies_64 init_task.comm if count == 777",
    "vfs_read%exit $retval if count == 778",
    "returned=vfs_read%return $retval if count == 778",
]
# For each program, conditions and how many of its calls pass them.
CONDITIONS = {
    "kinds": {
        "text if string == NULL": 1,
        "text if !string": 1,
        "text if string": 8,
        'text if string == "plain"': 1,
        "numbers if reals->single == 0.1": 1,
    },
    "libstdc++": {
        "by_reference if limit": 2,
        "by_reference if limit == nullopt": 1,
        "by_reference if limit == 0": 1,
        "by_reference if limit != 7": 2,
    },
    "rust": {
        "borrowed if limit == None": 1,
        "niches if point": 1,
        "variants if shape == Shape::Circle": 1,
        "variants if shape != Empty": 3,
        "niches if name == truth": 0,
    },
}


def trace(options, probes, program):
    return f"dwfind {options} " + " ".join(f"--trace '{probe}'" for probe in probes) + f" -- ./{program}"


@pytest.fixture(scope="module")
def steps(tmp_path_factory, build, kernel):
    folder = tmp_path_factory.mktemp("guest")
    guest = Guest(folder, memory_mib=2048, kernel=kernel)
    add_dwfind(guest)
    add_vmlinux(guest, kernel.vmlinux)
    programs = {
        "libstdc++": build("g++ -O2 -g", "shown/containers.cc"),
        "libc++": build("clang++-19 -std=c++17 -stdlib=libc++ -O2 -g", "shown/containers.cc"),
        "debians-rust": build("/usr/bin/rustc -g -O", "shown/containers.rs"),
        "rust": build("rustc -g -O", "shown/containers.rs"),
        "go": build_go(folder),
        "kinds": build("gcc -O2 -g", "shown/kinds.c"),
        "results": build("g++ -O2 -g", "shown/results.cc"),
        "system_calls": build("gcc -O2 -g", "shown/system_calls.c"),
    }
    for name, program in programs.items():
        guest.add_program(program, name)
    steps = {name: trace(f"-x {name} --json", probes, name) for name, probes in LANGUAGES.items()}
    steps["kinds"] = trace("-x kinds --json", ["text string", "calls callback", "numbers $params"], "kinds")
    for name, conditions in CONDITIONS.items():
        named = [f"c{i}={probe}" for i, probe in enumerate(conditions)]
        steps[name, "conditions"] = trace(f"-x {name} --json --count", named, name)
    steps["paths"] = trace("-x results --json --path", [*RESULTS, "real", "nothing"], "results")
    steps["kernel"] = trace("--json", ["vfs_read if count == 0", *KERNEL_PROBES], "system_calls")
    steps["text"] = trace("", ["vfs_read%return $retval"], "system_calls")
    guest.add_module("arch/x86/kernel/msr.ko", "msr.ko")
    module = "dwfind --json --trace 'vfs_read reader=file->f_op->read $comm' -- dd if=/dev/cpu/0/msr bs=8 count=1"
    steps["module"] = f"insmod msr.ko; {module} of=/dev/null"
    steps["symbol"] = "grep -w jiffies_64 /proc/kallsyms"
    return run_steps(guest, steps)


def values(step, event):
    return [hit["values"] for hit in step.records if hit["event"] == event]


@pytest.mark.parametrize("name", LANGUAGES)
def test_every_argument_has_its_true_value(steps, name):
    assert [hit["values"] for hit in steps[name].records] == hits_in(LANGUAGES[name]), steps[name].err


@pytest.mark.parametrize("name", CONDITIONS)
def test_conditions_on_pointers_floats_and_variants(steps, name):
    step = steps[name, "conditions"]
    assert dict(zip(CONDITIONS[name], (total["count"] for total in step.records))) == CONDITIONS[name], step.err


def test_a_path_has_the_true_result_or_none(steps):
    assert [call["result"] for call in steps["paths"].records] == hits_in(RESULTS) + [None, None]
    assert "$retval" not in steps["paths"].err


def test_a_programs_strings_and_functions(steps):
    strings = [hit["string"] for hit in values(steps["kinds"], "text")]
    assert strings[:2] + strings[3:] == ["plain", "", "x" * 256 + "...", "edge", None, None, "", "derived"]
    assert values(steps["kinds"], "calls") == [{"callback": "text"}, {"callback": "0x0"}]


def test_params_keeps_what_no_probe_can_read(steps):
    assert values(steps["kinds"], "numbers") == [{"reals": ADDRESS, "wide": ADDRESS, "in_register": None}]


def test_the_kernel_tells_of_faults_and_drops_no_long_string(steps):
    names = [hit["filename"] for hit in values(steps["kernel"], "do_sys_openat2")]
    assert names == ["plain", "x" * 256 + "...", "x" * 20 + "...", None, "at the edge", None], steps["kernel"].err
    assert values(steps["kernel"], "vfs_write") == [{"buf": "x" * 256 + "..."}]


def test_the_kernels_own_values(steps):
    (hit,) = [hit["values"] for hit in steps["kernel"].records if "reader" in hit["values"]]
    assert re.fullmatch("(anon_)?pipe_read", hit["reader"])
    assert (hit["head"], hit["null"], hit["wild"], hit["comm"]) == (2, None, None, "swapper/0")
    assert hit["place"] == "0x" + steps["symbol"].out.split()[0]


def test_a_pointer_into_a_module_has_its_name(steps):
    assert ["msr_read", "dd"] in [[*hit["values"].values()] for hit in steps["module"].records]


def test_a_negative_result_is_an_errno(steps):
    results = [[*hit["values"].values()] for hit in steps["kernel"].records if "duration" in hit]
    assert results == [[-errno.EBADF]] * 2
    assert "-9 (EBADF)" in steps["text"].out
