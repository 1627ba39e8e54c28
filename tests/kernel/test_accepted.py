"""Definitions that are made here, and then given to the kernels that they are for."""

import os
import random
import re

import pytest
from support.corpus import KERNELS, corpus
from support.guest import Guest

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

# Functions, and as many lines, for each kernel. The full check is DWFIND_SAMPLE=500.
SAMPLE = int(os.environ.get("DWFIND_SAMPLE", 60))

SHOW_REFUSED = """
while read -r line; do echo "$line" >>$T/kprobe_events || echo "$line"; done <sample
"""
READ_A_FILE = """
cat reads >>$T/kprobe_events
printf 12345 >/tmp/known
echo 1 >$T/events/read/enable
dd if=/tmp/known of=/dev/null bs=4321 count=1
echo 0 >$T/events/read/enable
grep known $T/trace
"""
READS = [
    "read:entry=vfs_read count:u64 size=file->f_inode->i_size"
    " name=file->f_path.dentry->d_name.name:string",
    "read:open=do_sys_openat2 filename:ustring",
]


def random_functions(dwfind, kernel, count):
    """Half of them have code of their own, and half exist only inlined."""
    records = [record for record in dwfind("-k", kernel, "-F", "--json").records if record["file"]]
    copied = {record["function"] for record in records if record["copies"]}
    inlined = {record["function"] for record in records} - copied
    chooser = random.Random(1)
    return [
        name for group in (copied, inlined) for name in chooser.sample(sorted(group), count // 2)
    ]


def random_lines(dwfind, kernel, names):
    """One line of each of these functions."""
    flags = (word for name in names for word in ("-L", name))
    listings = dwfind("-k", kernel, "--json", *flags, status=None, timeout=900).records
    chooser = random.Random(1)
    return [
        f"{listing['function']}:{chooser.choice(listing['lines'])['line'] - listing['decl_line']}"
        for listing in listings
        if listing["lines"]
    ]


def definitions(dwfind, kernel, probes):
    flags = (word for probe in probes for word in ("-D", probe))
    result = dwfind("-k", kernel, *flags, status=None, timeout=900)
    assert result.status in (0, 1), result.err[-2000:]
    return result.out


@pytest.fixture(scope="module", params=[*KERNELS, None], ids=[*(k.name for k in KERNELS), "arm64"])
def outcome(request, dwfind, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    if request.param:
        kernel, guest = request.param.vmlinux, Guest(folder, memory_mib=1024, kernel=request.param)
    else:
        kernel, guest = corpus("arm64-vmlinux"), Guest(folder, "arm64", memory_mib=1024)
    names = random_functions(dwfind, kernel, 2 * SAMPLE)
    functions = names[::2]
    points = {
        "f": [f"{name} $params" for name in functions],
        "r": [f"{name}%return $retval $params" for name in functions[: SAMPLE // 2]],
        "a": [f"{name} $arg1 $params $arg6" for name in functions[: SAMPLE // 2]],
        "l": [f"{line} $params" for line in random_lines(dwfind, kernel, names[1::2])],
    }
    probes = (f"{kind}{n}={one}" for kind, group in points.items() for n, one in enumerate(group))
    sample = definitions(dwfind, kernel, probes)

    guest.write("reads", definitions(dwfind, kernel, READS))
    guest.write("sample", sample)
    guest.step("reads", READ_A_FILE)
    guest.step("sample", SHOW_REFUSED + "wc -l <$T/kprobe_events >&2")
    return {"points": points, "lines": sample.splitlines(), **guest.boot(timeout=3000)}


def test_the_kernel_accepts_every_line(outcome):
    assert outcome["sample"].out == ""
    assert int(outcome["sample"].err) > len(outcome["lines"])


def test_most_points_get_a_line(outcome):
    served = {re.match(r".:probe/(\w\d+)", line)[1] for line in outcome["lines"]}
    for kind, group in outcome["points"].items():
        count = sum(event[0] == kind for event in served)
        print(f"{kind}: {count} of {len(group)} points; {len(outcome['lines'])} lines in all")
        assert count >= 0.5 * len(group)


def test_probes_fire_once_with_true_values(outcome):
    opened, read = outcome["reads"].lines
    assert re.search(r'open: .* filename\w*="/tmp/known"$', opened)
    assert re.search(r'entry: .* count\w*=4321 size=5 name="known"$', read)
