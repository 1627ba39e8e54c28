"""Twenty system calls fail in known ways, and a real kernel shows which `return` each takes.

Of the x86-64 kernels only the first is booted, since each takes a tree of sources.
"""

import re

import pytest
from support.corpus import Kernel, corpus
from support.failures import FAILURES, processes
from support.guest import Guest
from support.running import run_dwfind
from support.traces import add_dwfind, add_vmlinux, run_steps
from support.transcripts import GUIDE, README, add_guide, examples

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

# A branch site's predicate tests the bits of one register.
CLAUSE = re.compile(r'^kprobe:"([\w.]+)"(\+\d+)?\n(?:/(.*)/\n)?', re.M)
REGISTER = re.compile(r'reg\("(\w+)"\)')

ROUNDS = 3
PATHS = "dwfind -s linux --path"
(README_EXAMPLE,) = examples(README.read_text(), "#")
GUIDE_EXAMPLES = examples(GUIDE.read_text(), "#")
# A helper shows in the path of its host.
HOSTS = sorted({failure.host or failure.function for failure in FAILURES.values()})


class Site:
    def __init__(self, failure, symbol, offset, predicate):
        self.failure = failure
        self.place = symbol + offset
        for register in REGISTER.findall(predicate)[:1]:
            self.place += " word=%" + re.sub(r"^r(?=\d)", "x", register)
        test = REGISTER.sub("word", predicate.replace("(uint64)", ""))
        self.test = test.replace("||", "or").replace("&&", "and") or "True"


def failures_of(functions):
    probes = " ".join(f"--trace '{function} if $retval < 0'" for function in functions)
    return f"{PATHS} --json {probes} -- ./prog"


class Run:
    def __init__(self, guest, vmlinux, source, program, steps):
        self.lines = {name: failure.line(source) for name, failure in FAILURES.items()}
        self.sites = []
        for name, failure in FAILURES.items():
            point = f"{failure.file}:{self.lines[name]}"
            script = run_dwfind("-k", vmlinux, "-s", source, "--format=bpftrace", "-D", point).out
            self.sites += [Site(name, *clause) for clause in CLAUSE.findall(script)]
            guest.add(source / failure.file, f"linux/{failure.file}")
        guest.add(program, "prog")
        guest.write("events", "".join(f"p:g/s{i} {s.place}\n" for i, s in enumerate(self.sites)))
        lines = "cat events >$T/kprobe_events; echo 1 >$T/events/g/enable; ./prog >&2;"
        lines += "cat $T/trace; echo 0 >$T/events/g/enable; echo >$T/kprobe_events"
        self.steps = run_steps(guest, {"lines": lines, **steps}, "-smp", 2)

    def by_failure(self, step, pairs):
        """Sorts pairs of a process and an item by the failure that the process made."""
        names = {process: name for name, process in processes(self.steps[step].err).items()}
        found = {name: [] for name in FAILURES}
        for process, item in pairs:
            found.get(names.get(int(process)), []).append(item)
        return found

    def lines_that_fire(self):
        hits = re.findall(r"-(\d+) .* s(\d+): \S+(?: word=(\w+))?$", self.steps["lines"].out, re.M)
        fired = [
            (process, self.sites[int(number)].failure)
            for process, number, word in hits
            if eval(self.sites[int(number)].test, {"word": int(word or "0", 16)})
        ]
        return self.by_failure("lines", fired)

    def paths(self, step):
        return self.by_failure(step, ((call["pid"], call) for call in self.steps[step].records))

    def is_return_of(self, name, line):
        return line["file"].endswith(FAILURES[name].file) and line["line"] == self.lines[name]


@pytest.fixture(scope="module")
def x86(tmp_path_factory, build):
    guest = Guest(tmp_path_factory.mktemp("guest"), memory_mib=2048)
    add_dwfind(guest)
    add_vmlinux(guest, corpus("vmlinux"))
    add_guide(guest)
    steps = {
        # A step has a time limit, and each name takes seconds to find under emulation.
        **{f"paths {i}": failures_of(HOSTS[i::ROUNDS]) for i in range(ROUNDS)},
        "helper": f"{PATHS} --trace check_unshare_flags --trace ksys_unshare -- ./prog",
        "readme": README_EXAMPLE.command,
        **{example.command: example.script for example in GUIDE_EXAMPLES},
    }
    program = build("gcc -O2 -static", "kernel/failing_calls.c")
    return Run(guest, corpus("vmlinux"), corpus("linux-source"), program, steps)


@pytest.fixture(scope="module")
def arm64(tmp_path_factory, build):
    guest = Guest(tmp_path_factory.mktemp("guest"), "arm64")
    program = build("aarch64-linux-gnu-gcc -O2 -static", "kernel/failing_calls.c")
    return Run(guest, corpus("arm64-vmlinux"), Kernel("6.1").corpus("linux-source"), program, {})


@pytest.mark.parametrize("machine", ["x86", "arm64"])
def test_each_failure_fires_its_own_line_and_no_other(request, machine):
    assert request.getfixturevalue(machine).lines_that_fire() == {name: [name] for name in FAILURES}


@pytest.mark.parametrize("name", FAILURES)
def test_the_path_names_the_return(x86, name):
    failure, host = FAILURES[name], FAILURES[name].host or FAILURES[name].function
    (call,) = (call for call in x86.paths(f"paths {HOSTS.index(host) % ROUNDS}")[name] if call["function"] == host)
    assert (call["result"], call["gap"]) == (-failure.errno, False)
    assert call["duration"] > 0
    named = [(other, line) for other in FAILURES for line in call["lines"] if x86.is_return_of(other, line)]
    assert [(other, line["function"], line["sure"]) for other, line in named] == [(name, failure.function, True)]
    assert (call["exit"] == named[0][1]) == (named[0][1]["depth"] == 0) == (not failure.host)


def test_the_text_shows_the_check_of_a_helper(x86):
    out = x86.steps["helper"].out
    line = rf"    kernel/fork.c:{x86.lines['unshare-flags']} +return -EINVAL;\n"
    assert re.search(rf"check_unshare_flags returned -22 \(EINVAL\) after .*\n.* if \(.*\n{line}", out), out
    assert re.search(rf"= check_unshare_flags.*\n.*\[check_unshare_flags\]\n{line}.* if \(err\)\n", out), out


def test_the_example_of_the_readme(x86):
    pattern = re.sub(r"\d+", r"\\d+", re.escape(README_EXAMPLE.shown)).replace("us", ".?s")
    pattern = pattern.replace(re.escape("    ...\n"), r"(    .*\n){1,6}")
    assert re.search(pattern + "(?! )", x86.steps["readme"].out), x86.steps["readme"].out
    assert x86.steps["readme"].out.count("do_mmap returned") == 4


@pytest.mark.parametrize("example", GUIDE_EXAMPLES, ids=lambda example: example.command)
def test_an_example_of_the_guide(x86, example):
    example.check(x86.steps[example.command])


def test_nothing_is_left_behind(x86):
    assert {name: (step.status, step.left) for name, step in x86.steps.items()} == dict.fromkeys(x86.steps, (0, ""))
