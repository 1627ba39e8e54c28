"""Debian 12's bpftrace and sid's run the programs, and print the values that the source says."""

import re

import pytest
from support.corpus import KERNELS
from support.guest import Guest
from support.known_values import SOURCES, expected, queries
from support.programs import TESTDATA, line_of
from support.running import run

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

AT_ENTRIES = "scalars casts stacked members fields strings returned halves globals".split()
INSIDE = ["locals"]
COMPUTED = {
    "sum": -35,
    "difference": 43,
    "product": 705,
    "quotient": -9,
    "shifted": -12,
    "widened": -70000,
    "halved": (2**64 - 47) >> 1,
    "rest": 2,
    "smaller": -47,
    "size": 47,
    "loaded": -35,
    "is_less": 1,
    "scaled": 200 << 9,
    "mixed": (-70000 ^ 0x55) | 3,
    "(&p[1])[-2]": 10,
    "(short)sum": -35,
}
TEXTS = ["longer_than_the_small_buffer", "than"]

OPEN = "do_sys_openat2 name=filename:string first=filename[0]:u how->flags"
READ = (
    "vfs_read file->f_path.dentry->d_name.name:string count file->f_inode->i_size "
    "init_task.comm:string max_threads "
    "container_of(&file->f_path,struct file,f_path)->f_inode->i_size &file->f_mode file"
)
DD = "/bin/dd of=/dev/null count=1"

# Output starts once all is attached. With -c, sid's would see no process but the shell.
TICK = 'interval:ms:500 { printf("tick\\n"); }\n'
TRACE = """
bpftrace -B line {name}.bt >{name}.out &
until grep -qs tick {name}.out || ! kill -0 $!; do sleep 1; done
{command}
sleep 1; kill -INT $!; wait; cat {name}.out
"""


def parse(text):
    if text.startswith("{"):
        return [parse(item) for item in text[1:-1].split(",")]
    return text[1:-1] if text.startswith('"') else int(text, 0)


def hits(result, event):
    lines = re.findall(rf"^{event}:(.*)", result.out, re.M)
    assert lines, result.err
    return [[parse(value) for value in re.findall(r" \w+=(\S+)", line)] for line in lines]


@pytest.fixture(scope="module", params=["0.17", pytest.param("sid", marks=pytest.mark.sid)])
def version(request):
    return request.param


@pytest.fixture(scope="module")
def results(version, dwfind, build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    kernel = KERNELS[0] if version == "0.17" else KERNELS[-1]
    guest = Guest(folder, memory_mib=2000, kernel=kernel)
    if version == "sid":
        guest.add_sid_program("bpftrace")
    else:
        guest.add_program("/usr/bin/bpftrace")
    form = "--format=bpftrace" + ("-0.20" if version == "sid" else "")

    def trace(name, command, *probes):
        """Each start of bpftrace is slow, so one program has the probes of several targets."""
        guest.write(f"{name}.bt", TICK + "".join(dwfind(form, *probe).out for probe in probes))
        guest.step(name, TRACE.format(name=name, command=command))

    known = build("gcc -O2 -gdwarf-5", *SOURCES)
    computed = build("gcc -O2 -g", "values/computed.c")
    cxx, rust, go = build("g++ -O2 -g", "values/texts.cc"), build("rustc -g -O", "values/texts.rs"), folder / "go"
    run("go", "build", "-o", go, TESTDATA / "values/texts.go", env={"GOCACHE": folder / "cache"})
    programs = (known, computed, cxx, rust, go)
    for program in programs:
        guest.add_program(program)
    line = line_of("values/computed.c", "all are known")
    trace(
        "programs",
        "; ".join(map(str, programs)),
        (known, *queries(AT_ENTRIES + (INSIDE if version == "sid" else []))),
        (computed, "-D", f"computed.c:{line} {' '.join(COMPUTED)}"),
        (cxx, "-D", "cxx=greet whole:string part"),
        (rust, "-D", "rust=greet whole:string part"),
        (go, "-D", "go=main.greet $params"),
    )

    guest.write("/tmp/marked", "12345")
    trace("kernel", f"{DD} if=/tmp/marked bs=77", (kernel.vmlinux, "-D", OPEN, "-D", READ))
    source = kernel.corpus("linux-source")
    lines = (source / "fs/read_write.c").read_text().split("\n")
    start = next(at for at, text in enumerate(lines) if text.startswith("ssize_t vfs_read("))
    refusal = lines.index("\t\treturn ret;", start) - start
    trace(
        "branch",
        f"{DD} if=/tmp/marked bs=77; {DD} if=/tmp/marked bs=1 skip={2**63 - 1}",
        (kernel.vmlinux, "-s", source, "-D", f"refused=vfs_read:{refusal} count"),
    )
    guest.step("threads", "cat /proc/sys/kernel/threads-max")

    module = "arch/x86/kernel/msr.ko"
    guest.add_module(module, "msr.ko")
    guest.step("insmod", "insmod msr.ko")
    trace("module", f"{DD} if=/dev/cpu/0/msr bs=8 skip=2", ("-m", kernel.module(module), "-D", "msr_read count *ppos"))
    return guest.boot()


def test_known_values(results, version):
    for event in AT_ENTRIES + (INSIDE if version == "sid" else []):
        values = expected(event)
        if event == "fields":
            # Unlike tracefs, bpftrace shows the sign of the 4 bits of `delta`.
            values[4] -= 16
        assert hits(results["programs"], event) == [values]


def test_computed_values(results):
    (hit,) = hits(results["programs"], "compute")
    assert dict(zip(COMPUTED, hit)) == COMPUTED


@pytest.mark.parametrize("language", ["cxx", "rust", "go"])
def test_strings_with_a_length(results, language):
    assert hits(results["programs"], language) == [TEXTS]


def test_a_kprobe_reads_through_a_user_pointer(results):
    opens = [hit for hit in hits(results["kernel"], "do_sys_openat2") if hit[0] == "/tmp/marked"]
    assert [hit[1] for hit in opens] == [ord("/")]


def test_a_kprobe_reads_members_and_globals(results):
    (hit,) = (hit for hit in hits(results["kernel"], "vfs_read") if hit[0] == "marked")
    *values, member, file = hit
    assert values == ["marked", 77, 5, "swapper/0", int(results["threads"].out), 5]
    assert 0 < member - file < 200


def test_a_branch_site_fires_only_on_its_own_way(results):
    """Of all reads, rw_verify_area() refuses only the one whose end overflows."""
    assert hits(results["branch"], "refused") == [[1]]


def test_a_modules_function_is_not_the_kernels_of_that_name(results):
    assert hits(results["module"], "msr_read") == [[8, 16]]


@pytest.mark.parametrize("step", ["programs", "kernel", "branch"])
def test_bpftrace_has_nothing_to_warn_of(results, step):
    assert "WARNING" not in results[step].err
