"""A real kernel takes the definitions, and records the values that the source says."""

import re

import pytest
from support.corpus import corpus
from support.guest import Guest
from support.known_values import PROBES, SOURCES, expected, queries

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

BUILDS = {
    "pie": "gcc -O2 -gdwarf-5",
    "fixed": "gcc -O2 -gdwarf-4 -no-pie -fcf-protection=full",
    "unoptimised": "clang-19 -O0 -g",
}

RECORD = """
cat {lines} >>$T/{kind}_events || cat $T/error_log >&2
echo >$T/trace; echo 1 >$T/events/{group}/enable
{command}
echo 0 >$T/events/{group}/enable; cat $T/trace; echo >$T/{kind}_events
"""

OPEN = "getname_flags name=filename:ustring first=filename[0]:u@user"
READ = (
    "vfs_read file->f_path.dentry->d_name.name:string count file->f_inode->i_size "
    "init_task.comm:string init_uts_ns.name.sysname:string max_threads"
)


def parse(text):
    if text.startswith("{"):
        return [parse(item) for item in text[1:-1].split(",")]
    return text[1:-1] if text.startswith('"') else int(text, 0)


def hits(output, event):
    lines = re.findall(rf"(?:^| ){event}:(?: \(.*?\))?(.*)", output, re.M)
    return [[parse(value) for value in re.findall(r" \w+=(\S+)", line)] for line in lines]


def record(guest, name, definitions, command, kind="uprobe"):
    guest.write(f"{name}.lines", definitions)
    group = re.match(r".:(\w+)/", definitions)[1]
    guest.step(name, RECORD.format(lines=f"{name}.lines", kind=kind, group=group, command=command))


@pytest.fixture(scope="module")
def results(dwfind, build, tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))
    guest.write("/tmp/marked", "12345")
    for name, command in BUILDS.items():
        program = build(command, *SOURCES)
        guest.add_program(program)
        events = [event for event in PROBES if event != "loop" or name == "unoptimised"]
        record(guest, name, dwfind(program, *queries(events)).out, program)

    library = build("gcc -O2 -g -shared -fPIC", "values/library.c", name="liblevel.so")
    user = build(f"gcc -DPROGRAM -Wl,--no-as-needed {library}", "values/library.c")
    guest.add_program(user)
    record(guest, "library", dwfind(library, "-D", "report level").out, user)

    vmlinux = corpus("vmlinux")
    read = "/bin/dd if=/tmp/marked of=/dev/null bs=77 count=1"
    kprobes = ("-D", OPEN, "-D", READ)
    record(guest, "kernel", dwfind(vmlinux, *kprobes).out, read, kind="kprobe")
    guest.step("threads", "cat /proc/sys/kernel/threads-max")
    return guest.boot()


@pytest.mark.parametrize("name", BUILDS)
def test_uprobes_read_the_known_values(results, name):
    events = [event for event in PROBES if event != "loop" or name == "unoptimised"]
    found = {event: hits(results[name].out, event) for event in events}
    assert found == {event: [expected(event)] for event in events}, results[name].err


def test_library_global_is_the_programs_copy(results):
    assert hits(results["library"].out, "report") == [[2]]


def test_one_open_fires_once(results):
    opens = re.findall(r'getname_flags:.* name="/tmp/marked" first=(\d+)', results["kernel"].out)
    assert opens == [str(ord("/"))], results["kernel"].err


def test_kprobe_reads_members_and_globals(results):
    reads = [values for values in hits(results["kernel"].out, "vfs_read") if values[0] == "marked"]
    threads = int(results["threads"].out)
    assert reads == [["marked", 77, 5, "swapper/0", "Linux", threads]], results["kernel"].err
