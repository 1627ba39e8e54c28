"""A kernel that has only kallsyms and BTF, and modules that no one names."""

import json
import re

import pytest
from support.guest import Guest
from support.traces import add_dwfind, run_steps

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

LOOP_GET_STATUS64 = 0x4C05
ENXIO = 6
READ = "dd if=known of=/dev/null bs=77 count=1 2>/dev/null"
# With no file bound to it, the device answers ENXIO.
ASK_LOOP = "losetup /dev/loop0 >/dev/null 2>&1; true"
LOOP_STATE = "((struct loop_device *)bdev->bd_disk->private_data)->lo_state"
# The kernel's verdicts on these are compared with the predictions.
JUDGED = ["vfs_write", "do_int3", "native_sched_clock", "do_syscall_64", "notify_die", "loop:lo_release"]
STEPS = {
    "load": "printf 0123456789 >known; insmod loop.ko && insmod dummy.ko",
    "read": f"""dwfind --json --trace 'vfs_read count file->f_path.dentry->d_name.name if count == 77' \\
        --trace 'vfs_read%return $retval if count == 77' \\
        --trace 'rw_verify_area ((struct inode *)file->f_inode)->i_size if count == 77 && read_write != DMA_TO_DEVICE' \\
        -- sh -c '{READ}'""",
    "module": f"""dwfind --json --trace 'lo_ioctl cmd bdev->bd_disk->disk_name {LOOP_STATE}' \\
        --trace 'lo_ioctl%return $retval' -- sh -c '{ASK_LOOP}'""",
    "added": f"""dwfind -a 'lo_ioctl cmd' >&2 && echo 1 >$T/events/probe/lo_ioctl/enable && {ASK_LOOP}
        echo 0 >$T/events/probe/lo_ioctl/enable; grep -v '^#' $T/trace; dwfind -d lo_ioctl >&2""",
    "sites": "dwfind --json -P lo_ioctl -P cleanup_module",
    "address": "grep ' lo_ioctl\t' /proc/kallsyms; cat /sys/module/loop/sections/.text",
    "place": "dwfind --json -A lo_ioctl+5",
    "loaded": """at=$(grep ' lo_ioctl\t' /proc/kallsyms | cut -d' ' -f1)
        dwfind --json -A $at; dwfind --json --kaslr-offset=auto -A $at; dwfind --kaslr-offset=1000 -A $at
        dwfind -A $(cat /sys/module/loop/sections/.data)""",
    "typo": "dwfind -D vfs_raed",
    "reads": """echo 'filename.ustring == "/proc/kallsyms"' >$T/events/syscalls/sys_enter_openat/filter
        echo >$T/trace; echo 1 >$T/events/syscalls/sys_enter_openat/enable; dwfind -D 'lo_ioctl cmd' >&2
        echo 0 >$T/events/syscalls/sys_enter_openat/enable; grep -v '^#' $T/trace; echo >$T/trace""",
    "functions": "dwfind -F 'lo_io*'",
    "lines": "dwfind -L vfs_read",
    "installed": "dwfind --json -V dummy_xmit",
    "predicted": "dwfind --json " + " ".join(f"-D {name.split(':')[-1]}" for name in JUDGED),
    "accepted": f"""for name in {' '.join(JUDGED)}; do
        echo "p:t/t $name" >>$T/kprobe_events && echo $name && echo -:t/t >>$T/kprobe_events; done""",
}


@pytest.fixture(scope="module")
def results(kernel, tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("btf"), kernel=kernel)
    add_dwfind(guest)
    guest.add_module("drivers/block/loop.ko", "loop.ko")
    guest.add_module("drivers/net/dummy.ko", "dummy.ko")
    guest.add_module("drivers/net/dummy.ko", f"/lib/modules/{kernel.corpus('modules').name}/dummy.ko")
    results = run_steps(guest, STEPS)
    assert results["load"].status == 0, results["load"].err
    return results


def values_of(result):
    assert result.status == 0 and not result.left, result.err
    return [hit["values"] for hit in result.records]


def test_true_values_in_the_kernel(results):
    assert values_of(results["read"]) == [{"count": 77, "name": "known"}, {"i_size": 10}, {"$retval": 10}]


def test_true_values_in_a_module_that_has_no_file(results):
    entry = {"cmd": LOOP_GET_STATUS64, "disk_name": "loop0", "lo_state": 0}
    assert values_of(results["module"]) == [entry, {"$retval": -ENXIO}]
    assert f"cmd={LOOP_GET_STATUS64:#x}" in results["added"].out, results["added"].err


def test_such_a_module_counts_from_its_sections(results):
    (site,) = results["sites"].records
    symbol, section = (int(line.split()[0], 16) for line in results["address"].lines)
    assert (site["section"], int(site["address"], 16)) == (".text", symbol - section)
    assert int(results["place"].records[0]["address"], 16) == symbol - section + 5
    assert results["functions"].lines == ["lo_ioctl"]


def test_a_run_time_address_in_a_module(results):
    symbol, section = (int(line.split()[0], 16) for line in results["address"].lines)
    answers = [json.loads(line) for line in results["loaded"].lines[:2]]
    assert [(each["symbol"], int(each["address"], 16)) for each in answers] == [("lo_ioctl", symbol - section)] * 2
    said = results["loaded"].out + results["loaded"].err
    assert f"loop:.text+{symbol - section:#x}" in said and results["loaded"].status == 1
    assert "outside the code" in results["loaded"].err.splitlines()[-1]


def test_a_typo_gets_the_nearest_symbol(results):
    assert re.search(r"nearest name.*: vfs_read\b", results["typo"].err) and "__pfx" not in results["typo"].err


def test_kallsyms_is_read_once(results):
    assert len(results["reads"].lines) == 1, results["reads"].err


def test_a_name_in_several_modules_is_refused(results):
    assert re.search("modules (loop, dummy|dummy, loop)", results["sites"].err)


def test_an_installed_module_with_no_dwarf(results):
    (scope,) = results["installed"].records
    assert scope["target"].endswith("/dummy.ko") and "btf" in scope["notes"]
    assert [(each["name"], each["fetch"]) for each in scope["variables"]] == [("skb", "%di:x64"), ("dev", "%si:x64")]


def test_lines_need_a_package(results, kernel):
    first, second = results["lines"].err.splitlines()
    assert "DWARF" in first and f"install linux-image-{kernel.corpus('modules').name}-dbg," in second


def test_refusals_are_the_kernels(results):
    predicted = [each["place"].removesuffix("+0") for each in results["predicted"].records]
    assert predicted == results["accepted"].lines == ["vfs_write", "loop:lo_release"]
    assert "may yet refuse" not in results["predicted"].err
