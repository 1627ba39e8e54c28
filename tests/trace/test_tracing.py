"""--trace in a real kernel with two CPUs. All tests read the results of one boot of each kernel.

Expected values are those of testdata/trace/calls.c.
"""

import errno
import re

import pytest
from support.guest import Guest
from support.programs import TESTDATA, line_of
from support.running import run
from support.traces import LINE_COUNTS, add_dwfind, add_vmlinux, run_steps

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

SOURCE = "trace/calls.c"
MILLISECOND = 10**6
FLOOD = 30_000  # Of 512 bytes each, which is twice what a buffer holds.
USER = "dwfind -x calls --json"
SERVE = "./calls serve 5 >/dev/null & server=$!"

SALES = [
    dict(amount=n, grade=200 + n, weight=100 * n, flags=1 << n + 4, name=["fig", "plum", None][(n + 4) % 3])
    for n in range(-4, 5)
]
# Each with the sales that it picks. Sale 0 has no item.
CONDITIONS = {
    "amount == -3": lambda s: s["amount"] == -3,
    "amount < -1 || amount >= 3": lambda s: s["amount"] < -1 or s["amount"] >= 3,
    "-2 < amount && !(amount > 1)": lambda s: -2 < s["amount"] <= 1,
    "amount": lambda s: s["amount"],
    "amount != LIMIT && grade > 201": lambda s: s["amount"] != 3 and s["grade"] > 201,
    "grade <= 198": lambda s: s["grade"] <= 198,
    "item && item->weight <= -300": lambda s: s["weight"] <= -300,
    "item != NULL && item->flags & 0x106": lambda s: s["flags"] & 0x106,
    "item && (item->flags & 3) == 2": lambda s: s["flags"] & 3 == 2,
    "item && item->color == BLUE": lambda s: s["amount"] > 2,
    'name == "plum" && amount >= 0': lambda s: s["name"] == "plum" and s["amount"] >= 0,
    "grade > amount && amount < 0": lambda s: s["amount"] < 0,
}

# Conditions at one address share a filter, and there one that the kernel cannot test undoes it.
FILTERED = "amount < -3 || amount > -2 && amount <= -1 || grade == 201 || item->flags & 0x40 || item->weight >= 400"


def steps_for(kernel):
    drop = "kfree_skb_reason" if kernel.name == "6.1" else "sk_skb_reason_drop"
    conditions = " ".join(f"--trace 'c{i}=sell amount if {text}'" for i, text in enumerate(CONDITIONS))
    return {
        "reads": "dwfind --json --trace 'vfs_read count' --trace 'vfs_read%return count $retval' "
        "--trace 'mmap=do_mmap%return $retval if $retval < 0' -- ./calls reads - 7",
        "sockets": "ip link set lo up; dwfind --json "
        "--trace 'tcp_sendmsg ((struct tcp_sock *)sk)->snd_cwnd size if size == 777' "
        f"--trace '{drop} reason' --trace 'only={drop} if reason == SKB_DROP_REASON_NO_SOCKET' -- ./calls sockets",
        "module": "insmod msr.ko; dwfind -m msr.debug --json --trace 'msr_open inode->i_rdev' -- head -c0 /dev/cpu/1/msr",
        "conditions": f"{USER} {conditions} -- ./calls sales",
        "filters": f"{USER} -v --trace 'sell amount if {FILTERED}' -- ./calls sales",
        "fault": f"{USER} --trace 'sell item->weight' --trace 'zero=sell if item->weight == amount' -- ./calls sales",
        "text": "dwfind -x calls --trace 'sell amount name' --trace %sdt_shop:close -- ./calls sales",
        "lines": f"{USER} --count --trace 'check:*' --trace sell --trace 'sell%exit if $retval > 0' -- ./calls sales",
        "listing": "dwfind -x calls --count --trace 'check:*' -- ./calls sales",
        "inlined": f"{USER} --trace square --trace 'square%exit side' --trace 'sales%call(check) number' -- ./calls sales",
        "threads": f"{USER} --trace descend --trace 'descend%exit depth tag $retval' -- ./calls threads",
        "goroutines": "dwfind -x moves --json --trace main.serve --trace 'main.serve%exit ticket $retval' -- ./moves",
        "stripped go": "dwfind -x bare-moves --json --trace main.serve --trace 'main.serve%exit $retval' -- ./bare-moves",
        "library": "dwfind -x libc --json --count --trace getppid -- ./calls flood 50",
        "process": f"./calls serve 4 >/dev/null & other=$!; {SERVE}; echo $server >&2; "
        "dwfind -q -p $server --json --trace 'check number' --trace __x64_sys_getppid >/tmp/out & "
        "until grep -qs getppid /tmp/out; do sleep 0.1; done; kill $server; wait $!; s=$?; kill $other; cat /tmp/out; exit $s",
        "thread": "./calls idle >/dev/null & p=$!; until t=$(ls /proc/$p/task | grep -vx $p); do :; done; "
        "dwfind --json --count -p $t --trace check & armed; kill $p; wait $!",
        "manual": "dwfind --trace do_sys_openat2 --trace 'do_sys_openat2%return filename if $retval < 0' -- cat absent",
        "everything": "dwfind --json --trace ksys_write >/tmp/all & armed; echo $! >&2; ./calls reads >&2; "
        "until grep -q calls /tmp/all; do sleep 0.1; done; kill -INT $!; wait $! && cat /tmp/all",
        "namespace": f"unshare -p -f {USER} --count --trace sell -- ./calls sales",
        "flood": "dwfind --json --count --trace '__x64_sys_getppid +0(%sp):x64[64]' -- sh -c "
        f"'kill -STOP $PPID; taskset 1 ./calls flood {FLOOD}; kill -CONT $PPID'",
        "SIGINT": f"{USER} --count --trace sell & armed; ./calls sales >/dev/null; kill -INT $!; wait $!",
        "SIGTERM": f"{USER} --trace sell -- sleep 100 & armed; until pidof sleep; do :; done; kill $!; wait $!",
        "closed pipe": f"{USER} --trace check -- ./calls serve 5 | head -1; while pidof calls; do :; done >&2",
        "closed idle pipe": f"{USER} --trace check | armed",
        "SIGKILL": f"{USER} --trace sell --trace check%return & armed; kill -9 $!; wait; ls $T/instances >&2; "
        f"{USER} --count --trace sell -- ./calls sales",
        "side by side": "echo 'p:dwfind_1/mine vfs_open' >>$T/kprobe_events; mkdir $T/instances/dwfind_mine; "
        f"{USER} --count --trace sell & armed; {USER} --count --trace sell -- ./calls sales; kill $!; wait; "
        "grep -vc '^#' $T/trace >&2; rmdir $T/instances/dwfind_mine && echo -:dwfind_1/mine >>$T/kprobe_events",
        "no command": f"{USER} --trace sell -- ./absent",
        "user": "su nobody -c 'dwfind -x calls --trace sell -- touch /tmp/ran'; s=$?; ls /tmp/ran; exit $s",
        "unmounted": f"umount /sys/kernel/debug $T; {USER} --trace sell; s=$?; mount -t tracefs tracefs $T; exit $s",
        "list": "dwfind -qa vfs_read:0 >&2; dwfind -qx calls -a check:4 >&2; dwfind -l; dwfind -l --json; dwfind -d '*' >&2",
    }


@pytest.fixture(scope="module")
def steps(tmp_path_factory, build, kernel):
    folder = tmp_path_factory.mktemp("guest")
    guest = Guest(folder, memory_mib=2048, kernel=kernel)
    add_dwfind(guest)
    add_vmlinux(guest, kernel.vmlinux)
    guest.add_program(build("gcc -O2 -g -pthread", SOURCE), "calls")
    guest.add(TESTDATA / SOURCE)
    moves = folder / "moves"
    run("go", "build", "-o", moves, TESTDATA / "trace/moves.go", env={"GOCACHE": folder.parent / "go-cache"})
    guest.add(moves, "moves")
    run("objcopy", "--strip-all", moves, folder / "bare-moves")
    guest.add(folder / "bare-moves", "bare-moves")
    guest.add_module("arch/x86/kernel/msr.ko", "msr.ko")
    guest.add(kernel.module("arch/x86/kernel/msr.ko"), "msr.debug")
    guest.write("/etc/passwd", "nobody:x:65534:65534::/payload:/bin/sh\n")
    return run_steps(guest, steps_for(kernel), "-smp", 2)


def hits(step, event):
    return [hit for hit in step.records if hit["event"] == event]


def values(step, event):
    return [tuple(hit["values"].values()) for hit in hits(step, event)]


def pid_of(step):
    """The program prints it, and with --json that goes to standard error."""
    return int(re.search(r"^\d+$", step.err, re.M)[0])


def test_tracefs_is_as_it_was_after_every_run(steps):
    assert {name: step.left for name, step in steps.items() if step.left} == {}


def test_statuses(steps):
    failing = {"reads": 7, "SIGTERM": 128 + 15, "no command": 2, "manual": 1, "user": 1, "unmounted": 1}
    assert {name: step.status for name, step in steps.items() if step.status} == failing


def test_a_command_is_traced_with_its_children(steps):
    step, pid = steps["reads"], pid_of(steps["reads"])
    small = [hit for hit in hits(step, "vfs_read") if hit["values"]["count"] < 20]
    assert [(hit["values"]["count"], hit["pid"] == pid) for hit in small] == [(11, True), (12, True), (13, False)]
    assert {(hit["command"], hit["pid"] == hit["tid"]) for hit in step.records} == {("calls", True)}
    assert small[0]["function"] == "vfs_read" and small[0]["file"].endswith("fs/read_write.c")


def test_a_return_has_its_duration_and_the_arguments_of_its_entry(steps):
    step = steps["reads"]
    assert values(step, "vfs_read__return")[-3:] == [(11, 11), (12, -errno.EBADF), (13, 13)]
    entry, end = hits(step, "vfs_read")[-1], hits(step, "vfs_read__return")[-1]
    assert end["duration"] == end["time"] - entry["time"] > 0


def test_an_unsigned_result_compares_as_an_errno(steps):
    assert values(steps["reads"], "mmap") == [(-errno.EACCES,)]


def test_a_cast_with_a_condition_and_names_of_enumerators(steps):
    step = steps["sockets"]
    sends = values(step, "tcp_sendmsg")
    assert [size for _, size in sends] == [777, 777] and sends[0][0] == 10  # TCP_INIT_CWND
    reasons = [hit["values"].get("reason") for hit in step.records]
    assert reasons.count("SKB_DROP_REASON_NO_SOCKET") == len(hits(step, "only")) >= 1


def test_a_module_a_library_and_a_pid_namespace(steps):
    assert values(steps["module"], "msr_open") == [(202 << 20 | 1,)]
    assert [count["count"] for count in steps["library"].records] == [50]
    assert [count["count"] for count in steps["namespace"].records] == [len(SALES)]


def test_conditions(steps):
    picked = {text: values(steps["conditions"], f"c{i}") for i, text in enumerate(CONDITIONS)}
    assert picked == {text: [(s["amount"],) for s in SALES if test(s)] for text, test in CONDITIONS.items()}
    assert "warning" not in steps["conditions"].err


def test_the_kernel_filters(steps):
    assert "filter at" in steps["filters"].err and "refused" not in steps["filters"].err
    assert values(steps["filters"], "sell") == [(-4,), (-1,), (1,), (2,), (4,)]


def test_a_read_that_faults_is_not_zero(steps):
    assert values(steps["fault"], "sell") == [(s["weight"] or None,) for s in SALES]
    assert not hits(steps["fault"], "zero") and re.search("hits left out.*: 1$", steps["fault"].err, re.M)


def test_text_stays_text(steps):
    lines = [line.split("  ", 1)[1] for line in steps["text"].lines if line.startswith("calls ")]
    assert lines[:2] == ['sell amount=-4 name="fig"', 'sell amount=-3 name="plum"']
    assert len(lines) == len(SALES) + 1 and lines[-1].startswith("close arg1=17 arg2=-5")
    assert steps["text"].out.replace("\n", "").isprintable()


def test_counts(steps):
    step = steps["lines"]
    by_line = {count["line"]: count["count"] for count in step.records if count["function"] == "check"}
    assert {text: by_line.get(line_of(SOURCE, text)) for text in LINE_COUNTS} == LINE_COUNTS
    assert [count["count"] for count in step.records if count["function"] == "sell"] == [len(SALES), 4]


def test_counts_stand_in_the_margin_of_a_listing(steps):
    for text, count in LINE_COUNTS.items():
        assert re.search(rf"^ +{count} +{line_of(SOURCE, text)} .*{re.escape(text)}", steps["listing"].out, re.M)


def test_inlined_exits_and_calls(steps):
    step = steps["inlined"]
    exits = [hit for hit in step.records if "duration" in hit]
    assert [(hit["values"]["side"], hit["duration"] >= 100_000) for hit in exits] == [(1, True), (2, True), (3, True)]
    assert [hit["values"]["number"] for hit in step.records if hit.get("callee") == "check"] == list(range(1, 11))


def test_exits_are_paired_through_recursion_threads_and_longjmp(steps):
    exits = [hit for hit in steps["threads"].records if hit["values"]]
    calls = [(depth, tag) for tag in (100, 200, 300) for depth in range(5)] + [(depth, 400) for depth in range(3)]
    assert sorted(tuple(hit["values"].values()) for hit in exits) == sorted((d, tag, tag + d + 1) for d, tag in calls)
    assert all(hit["duration"] >= (hit["values"]["depth"] + 1) * MILLISECOND for hit in exits)
    assert {hit["pid"] for hit in exits} == {pid_of(steps["threads"])}
    assert {(hit["command"], hit["tid"] == hit["pid"]) for hit in exits} == {("worker", False), ("calls", True)}


def test_hits_of_all_cpus_come_in_time_order(steps):
    records = steps["threads"].records
    assert {hit["cpu"] for hit in records} == {0, 1}
    assert [hit["time"] for hit in records] == sorted(hit["time"] for hit in records)


def test_goroutines_are_paired_across_threads(steps):
    records = steps["goroutines"].records
    exits = [hit for hit in records if hit["values"]]
    assert sorted(tuple(hit["values"].values()) for hit in exits) == [(n, 1000 + n) for n in range(1, 21)]
    assert all(hit["duration"] >= hit["values"]["ticket"] * MILLISECOND for hit in exits)
    entered_on = {hit["time"]: hit["tid"] for hit in records if not hit["values"]}
    assert any(entered_on[hit["time"] - hit["duration"]] != hit["tid"] for hit in exits)


def test_stripped_go_has_results_and_durations(steps):
    exits = [(*hit["values"].values(), hit["duration"]) for hit in steps["stripped go"].records if hit["values"]]
    assert sorted(result for result, _ in exits) == list(range(1001, 1021))
    assert all(duration >= (result - 1000) * MILLISECOND for result, duration in exits)


def test_a_process_is_traced_in_its_files_and_in_the_kernel(steps):
    step = steps["process"]
    assert {hit["pid"] for hit in step.records} == {pid_of(step)}
    assert set(values(step, "check")) == {(5,)} and hits(step, "__x64_sys_getppid")


def test_the_id_of_a_thread_stands_for_its_process(steps):
    assert [total["event"] for total in steps["thread"].records] == ["check"], steps["thread"].err


def test_the_first_example_of_the_manual(steps):
    assert re.search(r'do_sys_openat2__return filename="absent" after', steps["manual"].out)


def test_everything_is_traced_but_the_tracer(steps):
    tracer, program = map(int, re.findall(r"^\d+$", steps["everything"].err, re.M))
    seen = {hit["pid"]: hit["command"] for hit in steps["everything"].records}
    assert seen[program] == "calls" and tracer not in seen


def test_lost_events_are_counted(steps):
    (count,) = steps["flood"].records
    lost = int(re.search(r"(\d+) events were lost", steps["flood"].err)[1])
    # A few of the lost told of new and renamed tasks, or were the shell's own.
    assert 0 < count["count"] < FLOOD <= count["count"] + lost < FLOOD + 10


def test_an_interrupted_count_is_printed(steps):
    assert steps["SIGINT"].records[0]["count"] == len(SALES)


def test_the_next_run_removes_a_killed_one_and_no_living_one(steps):
    assert "dwfind_" in steps["SIGKILL"].err
    assert [count["count"] for count in steps["side by side"].records] == [len(SALES)] * 2
    assert steps["side by side"].err.endswith("\n0\n")


def test_what_is_needed_is_said(steps):
    assert "cannot run ./absent" in steps["no command"].err
    assert "run as root" in steps["user"].err and steps["user"].out == ""
    assert "mount -t tracefs" in steps["unmounted"].err


def test_listed_events_have_their_lines(steps):
    kernel, user, *records = steps["list"].lines
    assert re.search(r"\(on vfs_read\S*\) at \S*fs/read_write.c:\d+$", kernel)
    assert re.search(rf"calls.c:{line_of(SOURCE, 'return -ERANGE') - 1}$", user)
    assert all('"line"' in record for record in records)
