"""Twenty system calls fail in known ways, and each must fire the probe of its own `return`."""

import re

import pytest
from support.corpus import Kernel, corpus
from support.failures import FAILURES, processes
from support.guest import Guest
from support.running import run_dwfind

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

# A branch site's predicate tests the bits of one register.
CLAUSE = re.compile(r'^kprobe:"([\w.]+)"(\+\d+)?\n(?:/(.*)/\n)?', re.M)
REGISTER = re.compile(r'reg\("(\w+)"\)')


class Site:
    def __init__(self, failure, symbol, offset, predicate):
        self.failure = failure
        self.place = symbol + offset
        for register in REGISTER.findall(predicate):
            self.place += " word=%" + re.sub(r"^r(?=\d)", "x", register)
            break
        test = REGISTER.sub("word", predicate.replace("(uint64)", ""))
        self.test = test.replace("||", "or").replace("&&", "and") or "True"


def lines_that_fire(guest, vmlinux, source, program):
    """For each failure, those whose probes fire in its process."""
    sites = []
    for name, failure in FAILURES.items():
        point = f"{failure.file}:{failure.line(source)}"
        script = run_dwfind("-k", vmlinux, "-s", source, "--format=bpftrace", "-D", point).out
        sites += [Site(name, *clause) for clause in CLAUSE.findall(script)]
    guest.add(program, "failing_calls")
    guest.write("events", "".join(f"p:g/s{i} {site.place}\n" for i, site in enumerate(sites)))
    guest.step("calls", "cat events >$T/kprobe_events; echo 1 >$T/events/g/enable; ./failing_calls")
    guest.step("trace", "cat $T/trace")
    steps = guest.boot()
    assert steps["calls"].err == ""

    names = {process: name for name, process in processes(steps["calls"].out).items()}
    fired = {name: [] for name in FAILURES}
    hits = re.findall(r"-(\d+) .* s(\d+): \S+(?: word=(\w+))?$", steps["trace"].out, re.M)
    for process, number, word in hits:
        site = sites[int(number)]
        if int(process) in names and eval(site.test, {"word": int(word or "0", 16)}):
            fired[names[int(process)]].append(site.failure)
    return fired


def test_each_failure_fires_its_own_line_and_no_other(build, tmp_path):
    """On the first kernel only, since each takes a tree of sources."""
    program = build("gcc -O2 -static", "kernel/failing_calls.c")
    fired = lines_that_fire(Guest(tmp_path), corpus("vmlinux"), corpus("linux-source"), program)
    assert fired == {name: [name] for name in FAILURES}


def test_on_arm64(build, tmp_path):
    program = build("aarch64-linux-gnu-gcc -O2 -static", "kernel/failing_calls.c")
    source = Kernel("6.1").corpus("linux-source")
    fired = lines_that_fire(Guest(tmp_path, "arm64"), corpus("arm64-vmlinux"), source, program)
    assert fired == {name: [name] for name in FAILURES}
