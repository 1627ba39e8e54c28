"""-a, -d and -l in a real kernel. All tests read the results of one boot."""

import re

import pytest
from support.corpus import KERNELS, corpus
from support.guest import Guest
from support.running import DWFIND, run

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

# Each step starts with no events, and ends by showing the events that it leaves.
PRELUDE = f"""
dwfind() {{ {DWFIND} "$@"; }}
traced() {{ echo 1 >$T/events/$1/enable; sh -c "$2" >/dev/null; echo 0 >$T/events/$1/enable; }}
(%s)
status=$?
echo LEFT; cat $T/kprobe_events $T/uprobe_events
echo TRACE; grep -v '^#' $T/trace
echo >$T/trace; echo >$T/set_event; echo >$T/dynamic_events
exit $status
"""
K = "-k vmlinux -q"

STEPS = {
    "add": f"dwfind {K} -a vfs_read -a 'vfs_write%return $retval' && traced probe 'dd if=/init'",
    "running": "dwfind -a vfs_read",
    "list": f"dwfind {K} -a 'vfs_read n=%dx:u32' -a 'g:w=vfs_write%return' >/dev/null;"
    "dwfind -x shop -a sell >/dev/null; dwfind -l; dwfind -l 'g/*' --json >&2",
    "taken": f"dwfind {K} -a e=vfs_read; dwfind {K} -a vfs_open -a e=vfs_write",
    "tracepoint": f"dwfind {K} -a sched:sched_switch=vfs_read",
    "forced": f"dwfind {K} -a vfs_read; dwfind {K} -f -a vfs_read -a vfs_read",
    "refused": f"dwfind {K} -a vfs_read -a 'vfs_write x=@no_such_symbol'",
    "dry": f"dwfind {K} -a vfs_read; dwfind {K} -n -a vfs_write && dwfind -n -d '*'",
    "interrupted": f"{DWFIND} {K} -a 'tcp_*' & renice -n 19 $!;"
    "until grep -q . $T/kprobe_events || ! kill -0 $!; do :; done; kill $!; wait $!",
    "delete": f"dwfind {K} -a a=vfs_read -a ab=vfs_read -a g:a=vfs_read -a g:b=vfs_read;"
    "dwfind -x shop -a u=sell; dwfind -d probe:a -d 'u | g:* & !a'",
    "no match": f"dwfind {K} -a a=vfs_read; dwfind -d a -d b",
    "enabled": f"dwfind {K} -a a=vfs_open -a b=vfs_open; echo 1 >$T/events/probe/b/enable;"
    "dwfind -d '*'",
    "busy": f"dwfind {K} -a a=vfs_open -a b=vfs_open; mkdir $T/instances/i;"
    "echo 1 >$T/instances/i/events/probe/b/enable; dwfind -d '*'; s=$?;"
    "rmdir $T/instances/i; exit $s",
    "other kernel": "dwfind -k other-vmlinux -a vfs_read",
    "module to come": "dwfind -m dummy.ko -a dummy_init_module &&"
    "traced probe 'insmod bare/dummy.ko'",
    "module": "dwfind -m dummy.ko -a 'dummy_change_carrier dev->name:string new_carrier' &&"
    "ip link set dummy0 up && traced probe 'echo 0 >/sys/class/net/dummy0/carrier'",
    "other module": "dwfind -m other-dummy.ko -a dummy_xmit",
    "shared name": f"insmod bare/tun.ko; dwfind {K} -a group_show",
    "marker": "dwfind -x shop -a %sdt_shop:sale -a %sdt_shop:close && traced sdt_shop ./shop",
    "user": f"su nobody -c '{DWFIND} -n -x shop -a sell && {DWFIND} -x shop -a sell'",
    "user list": f"su nobody -c '{DWFIND} -l'",
    "unmounted": "umount /sys/kernel/debug $T; dwfind -l; s=$?; dwfind -n -x shop -a sell >&2;"
    "grep tracefs /proc/mounts; mount -t tracefs tracefs $T; exit $s",
}


def with_other_build_id(file, copy):
    notes = run("readelf", "-n", file, status=None).out  # It fails on a note of newer modules.
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
    copy.write_bytes(file.read_bytes().replace(build_id, build_id[::-1]))
    return copy


class Step:
    def __init__(self, result):
        self.status, self.err = result.status, result.err
        self.out, left, self.trace = re.split(r"(?m)^(?:LEFT|TRACE)\n", result.out)
        self.left = [line.split()[0].split(":")[1] for line in left.splitlines()]


@pytest.fixture(scope="module")
def steps(tmp_path_factory, build):
    folder = tmp_path_factory.mktemp("guest")
    kernel, dummy = folder / "vmlinux", corpus("modules") / "kernel/drivers/net/dummy.ko"
    run("objcopy", "--strip-debug", "--remove-relocations=*", corpus("vmlinux"), kernel)

    guest = Guest(folder, memory_mib=1024)
    guest.add_program(DWFIND)
    guest.add_program(build("gcc -O2 -g", "kernel/markers.c"), "shop")
    for name, file in (("vmlinux", kernel), ("dummy.ko", dummy)):
        guest.add(file, name)
        guest.add(with_other_build_id(file, folder / "other"), "other-" + name)
    for name in ("dummy.ko", "tun.ko"):
        guest.add_module("drivers/net/" + name, "bare/" + name)
    guest.write("/etc/passwd", "nobody:x:65534:65534::/payload:/bin/sh\n")
    for name, script in STEPS.items():
        guest.step(name, PRELUDE % script)
    return {name: Step(result) for name, result in guest.boot().items()}


@pytest.mark.parametrize(
    ("name", "status", "left", "message"),
    [
        ("add", 0, ["probe/vfs_read", "probe/vfs_write__return"], ""),
        ("running", 0, ["probe/vfs_read"], "from the symbol table"),
        ("taken", 1, ["probe/e"], "probe:e already exists"),
        ("tracepoint", 1, [], "sched:sched_switch already exists"),
        ("forced", 0, ["probe/vfs_read", "probe/vfs_read_1", "probe/vfs_read_2"], ""),
        ("refused", 1, [], "Invalid probed address or symbol"),
        ("dry", 0, ["probe/vfs_read"], ""),
        ("interrupted", 128 + 15, [], ""),
        ("delete", 0, ["probe/ab", "g/a"], ""),
        ("no match", 1, ["probe/a"], "no event passes 'b'"),
        ("enabled", 1, ["probe/a", "probe/b"], "probe:b is enabled"),
        ("busy", 1, ["probe/b"], "probe:b is in use"),
        ("other kernel", 1, [], "is not the running kernel"),
        ("other module", 1, [], "is not the running module"),
        ("module to come", 0, ["probe/dummy_init_module"], "no loaded module dummy"),
        ("shared name", 0, ["probe/group_show"], ""),
        ("user", 1, [], "run as root"),
        ("user list", 1, [], "run as root"),
        ("unmounted", 1, [], "mount -t tracefs"),
    ],
)
def test_what_a_command_leaves(steps, name, status, left, message):
    step = steps[name]
    assert (step.status, step.left) == (status, left), step.err
    assert message in step.err


def test_added_probes_fire(steps):
    assert re.search(r"vfs_read: \(vfs_read\+0x[04]/", steps["add"].trace)  # After any endbr64.
    assert re.search(r"vfs_write__return: \(.* <- vfs_write\) arg1=", steps["add"].trace)


def test_the_list(steps):
    lines = [" ".join(line.split()) for line in steps["list"].out.splitlines()]
    assert lines[:2] == ["probe:vfs_read (on vfs_read with n=%dx:u32)", "g:w (on vfs_write%return)"]
    assert lines[2].startswith("probe_shop:sell (on /payload/shop:0x") and len(lines) == 3
    assert re.fullmatch(r'\{"action":"list",.*"event":"w".*"return":true.*\}\n', steps["list"].err)


def test_dry_runs_say_what_they_would_do(steps):
    assert re.search(
        r"Would add:\n  probe:vfs_write .*\nWould delete:\n  probe:vfs_read ", steps["dry"].out
    )
    assert "Would add:" in steps["user"].out
    assert "Would add:" in steps["unmounted"].err and steps["unmounted"].out == ""


def test_probes_in_a_module_fire(steps):
    assert steps["module to come"].trace.count("dummy_init_module: (") == 1
    (hit,) = steps["module"].trace.splitlines()
    assert re.search(r'name\w*="dummy0" new_carrier=(0x)?0$', hit)


def test_a_name_that_a_loaded_module_shares_counts_from_the_start(steps):
    """Linux 7.2 takes the name as it is, for its own function."""
    place = "group_show+0" if KERNELS[0].name == "sid" else "_text+"
    assert f"(on {place}" in steps["shared name"].out


def test_a_marker_with_a_semaphore_fires_with_its_values(steps):
    sale, close = steps["marker"].trace.splitlines()
    assert sale.endswith("arg1=123456789012 arg2=-35 arg3=200 arg4=-7 arg5=4242")
    assert " close: (" in close
