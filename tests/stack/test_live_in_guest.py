"""What only a kernel of our own can show: its frames by kallsyms, and Yama's refusals."""

import re
import shutil

import pytest
from support.corpus import Kernel
from support.guest import Guest
from support.running import DWFIND

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

MODULE = "crc32_generic"
SCOPE = "/proc/sys/kernel/yama/ptrace_scope"


@pytest.fixture(scope="module")
def results(build, tmp_path_factory):
    # Newer kernels lack that module.
    guest = Guest(tmp_path_factory.mktemp("live"), memory_mib=1024, kernel=Kernel("6.1"))
    guest.add_program(DWFIND)
    (guest.root / "bin/dwfind").symlink_to(DWFIND)
    guest.add_program(shutil.which("perf"), "/bin/perf")
    guest.add(build("gcc -O2 -g -static", "live/checksums.c"), "/bin/checksums")
    for module in ("af_alg", "algif_hash", MODULE):
        guest.add_module(f"crypto/{module}.ko", f"{module}.ko")
    guest.write("/etc/passwd", "root:x:0:0::/:/bin/sh\nuser:x:1000:1000::/tmp:/bin/sh\n")
    load = f"insmod af_alg.ko && insmod algif_hash.ko && insmod {MODULE}.ko"
    record = "HOME=/tmp perf record --no-bpf-event -N -e cpu-clock -F 200 -g -o /tmp/data checksums"
    guest.step("record", f"{load} && {record} && chmod a+r /tmp/data")
    guest.step("perf", "HOME=/tmp perf script -i /tmp/data -F tid,ip,sym")
    guest.step("dwfind", "dwfind --stack /tmp/data --json")
    guest.step("hidden", "su user -c 'dwfind --stack /tmp/data'")
    look = "sleep 100 & dwfind -p $! --stack; status=$?; kill $!; exit $status"
    guest.step("another's", "sleep 100 & su user -c \"dwfind -p $! --stack\"; kill $!")
    for scope in range(3):
        guest.step(f"scope {scope}", f"echo {scope} >{SCOPE}; su user -c '{look}'")
    guest.step("scope 2, root", look)
    guest.step("scope 3", f"echo 3 >{SCOPE}; {look}")
    return guest.boot()


def test_kernel_frames_are_those_of_perf_script(results):
    assert results["record"].status == 0, results["record"].err
    named = re.findall(r"^\s+(ffff\w{12}) (\S+)$", results["perf"].out, re.M)
    theirs = {int(address, 16): name for address, name in named if name != "[unknown]"}
    frames = [f for s in results["dwfind"].records for f in s["frames"] if f["kernel"]]
    ours = {int(f["address"], 16): f["symbol"] for f in frames}
    assert len(theirs) > 10 and None not in map(ours.get, theirs)
    # Aliases share an address, and perf looks a return address up as it is.
    assert sum(ours[at] == name for at, name in theirs.items()) >= 0.9 * len(theirs)
    assert any(MODULE in f["module"] and f["symbol"] == "crc32_update" for f in frames if f["module"])


def test_hidden_addresses_are_explained(results):
    assert "hides its addresses" in results["hidden"].err


def test_each_refusal_says_what_it_takes(results):
    assert "owner of the process, or as root" in results["another's"].err
    assert results["scope 0"].status == results["scope 2, root"].status == 0
    for scope in (1, 2):
        refused = results[f"scope {scope}"]
        assert refused.status == 2 and "CAP_SYS_PTRACE" in refused.err and "yama" in refused.err
    assert "until the next boot" in results["scope 3"].err
