"""Definitions that are made here, and then given to the kernels that they are for."""

import random
import re

import pytest
from support.corpus import corpus
from support.guest import Guest

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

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
    "read:open=getname_flags filename:ustring",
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


def definitions(dwfind, kernel, probes):
    flags = (word for probe in probes for word in ("-D", probe))
    result = dwfind("-k", kernel, *flags, status=None, timeout=900)
    assert result.status in (0, 1), result.err[-2000:]
    return result.out


@pytest.fixture(
    scope="module", params=[("x86-64", "", 500), ("arm64", "arm64-", 100)], ids=["x86-64", "arm64"]
)
def outcome(request, dwfind, tmp_path_factory):
    machine, prefix, count = request.param
    kernel = corpus(prefix + "vmlinux")
    names = random_functions(dwfind, kernel, count)
    sample = definitions(dwfind, kernel, (f"f{n}={name} $params" for n, name in enumerate(names)))

    guest = Guest(tmp_path_factory.mktemp("guest"), machine, memory_mib=1024)
    guest.write("reads", definitions(dwfind, kernel, READS))
    guest.write("sample", sample)
    guest.step("reads", READ_A_FILE)
    guest.step("sample", SHOW_REFUSED + "wc -l <$T/kprobe_events >&2")
    return {"count": count, "lines": sample.splitlines(), **guest.boot()}


def test_the_kernel_accepts_every_line(outcome):
    assert outcome["sample"].out == ""
    assert int(outcome["sample"].err) > len(outcome["lines"])


def test_most_functions_get_a_line(outcome):
    served = {re.match(r"p:probe/f(\d+)", line)[1] for line in outcome["lines"]}
    print(f"{len(served)} of {outcome['count']} functions, {len(outcome['lines'])} lines")
    assert len(served) >= 0.7 * outcome["count"]


def test_probes_fire_once_with_true_values(outcome):
    opened, read = outcome["reads"].lines
    assert re.search(r'open: .* filename\w*="/tmp/known"$', opened)
    assert re.search(r'entry: .* count\w*=4321 size=5 name="known"$', read)
