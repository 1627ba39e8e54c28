"""What kernels differ in, tried on each. All tests of a kernel read the results of one boot."""

import re

import pytest
from support.corpus import corpus
from support.guest import Guest
from support.running import DWFIND

pytestmark = pytest.mark.corpus

# Linux 6.1 has none of what NEWER asks for, and 6.12 has all of it.
EVERYWHERE = {
    "void": "kfree%return $retval",
    "numbered": "vfs_read $arg1 file $arg3:u32 $arg9 $stack0x10",
    "mixed": "vfs_[ro][ep][ae][dn]%return $retval",
    "two": "vfs_[ro][ep][ae][dn] $arg1",
    "all": "vfs_read $arg*",
    "mapping": "do_mmap pgoff populate",
    "traced": "trace_kfree_skb skb->len",
}
NEWER = {
    "saved": "vfs_read%return $retval count size=file->f_inode->i_size n=$arg3:u32",
    "mapped": "do_mmap%return pgoff populate",
    "letters": "vfs_read first=file->f_path.dentry->d_name.name[0]:char"
    " word=file->f_path.dentry->d_name.name:char[2]",
    "names": "vfs_read f=file:%pD d=file->f_path.dentry:%pd raw=%di:%pD",
}
# The datagram goes to a closed port of the guest's own loopback, so the kernel drops it.
RECORD = f"""
while read -r line; do echo "$line" >>$T/kprobe_events || exit; done <lines
printf 12345 >/tmp/known
ip link set lo up
echo 1 >$T/events/t/enable
dd if=/tmp/known of=/dev/null bs=4321 count=1
{DWFIND} --version
timeout 1 nslookup name 127.0.0.1
echo 0 >$T/events/t/enable
cat $T/trace
"""
FPROBES = f"""
echo 'f:g/out vfs_read%return $retval' >>$T/dynamic_events
echo 't:g/switch sched_switch' >>$T/dynamic_events
echo 's:made u64 n' >>$T/dynamic_events
{DWFIND} -l 'g:*' --json && {DWFIND} -d 'g:*' >&2 && ! grep :g/ $T/dynamic_events
"""


def in_module(*probes):
    return f"""
insmod bare.ko; mknod /tmp/msr c 202 0
{DWFIND} -m msr.ko {" ".join(f"-a 'm:{probe}'" for probe in probes)} >&2 || exit
echo >$T/trace; echo 1 >$T/events/m/enable
dd if=/tmp/msr of=/dev/null bs=8 count=1 skip=2 2>/dev/null
echo 0 >$T/events/m/enable; cat $T/trace; {DWFIND} -d 'm:*' >/dev/null
"""


def is_newer(kernel):
    return kernel.name != "6.1"


@pytest.fixture(scope="module")
def steps(kernel, dwfind, tmp_path_factory):
    probes = {**EVERYWHERE, **(NEWER if is_newer(kernel) else {})}
    flags = (word for name, probe in probes.items() for word in ("-D", f"t:{name}={probe}"))
    guest = Guest(tmp_path_factory.mktemp("guest"), memory_mib=1024, kernel=kernel)
    guest.write("lines", dwfind("-k", kernel.vmlinux, *flags).out)
    guest.add_program(DWFIND)
    guest.add(kernel.module("arch/x86/kernel/msr.ko"), "msr.ko")
    guest.add_module("arch/x86/kernel/msr.ko", "bare.ko")
    guest.step("record", RECORD)
    guest.step("module", in_module("in=msr_read $arg3 count", "v=msr_open%return $retval"))
    guest.step("module return", in_module("out=msr_read%return $retval:s64 $params count"))
    guest.step("shared name", f"{DWFIND} -a 's:e=msr_read' >&2 && grep s/e $T/kprobe_events")
    guest.step("btf", f"{DWFIND} -a 'b:e=vfs_read $arg*' >&2 && grep b/e $T/kprobe_events")
    guest.step("fprobes", FPROBES)
    return guest.boot()


def has_hit(result, event, pattern):
    return re.search(rf"(?m) {event}: .*{pattern}", result.out)


@pytest.mark.guest
def test_spellings_that_all_kernels_take(steps):
    record = steps["record"]
    assert record.status == 0, record.err
    assert has_hit(record, "void", r"<- kfree\) arg1=0x")
    assert has_hit(record, "numbered", r"arg1=(0x\w+) file=\1 arg3=4321 arg4=\w+ arg5=")
    assert has_hit(record, "mixed", r"<- vfs_read\) arg1=0x5$")
    assert has_hit(record, "mixed", r"<- vfs_open\) arg1=0x0$")
    assert has_hit(record, "two", r"vfs_open.* arg1=0xffff")
    assert has_hit(record, "all", r"file=\w+ buf=\w+ count=0x10e1 pos=")
    assert steps["btf"].out.split()[2:] == ["file=%di:x64", "buf=%si:x64", "count=%dx:x64", "pos=%cx:x64"]
    # A UDP header, a DNS header, the name in 6 bytes, and its type and class.
    assert has_hit(record, "traced", rf"len={8 + 12 + 6 + 4:#x}$")


@pytest.mark.guest
def test_what_newer_kernels_offer(kernel, steps, dwfind):
    if is_newer(kernel):
        assert has_hit(steps["record"], "saved", r"arg1=0x5 count=0x10e1 size=5 n=4321$")
        # These two come on the stack.
        stacked = re.findall(r" mapp(?:ing|ed): .* (pgoff=.*)", steps["record"].out)
        assert len(set(stacked)) > 1 and stacked[::2] == stacked[1::2]
        assert has_hit(steps["record"], "letters", r"first='k' word=\{'k','n'\}$")
        assert has_hit(steps["record"], "names", r'f="known" d="known" raw="known"$')
        assert has_hit(steps["module return"], "out", r"arg1=8 file=.* count\w*=0x8")
    else:
        for probe in NEWER.values():
            assert "this kernel lacks" in dwfind("-k", kernel.vmlinux, "-D", probe, status=1).err
        assert "this kernel lacks" in steps["module return"].err


@pytest.mark.guest
def test_a_module_keeps_bare_fetches(steps):
    assert has_hit(steps["module"], "in", r"\[msr\]\) arg1=0x8 count=0x8$")
    assert has_hit(steps["module"], "v", r"arg1=0x0$")


@pytest.mark.guest
def test_a_name_that_a_loaded_module_shares(steps):
    assert steps["shared name"].status == 0, steps["shared name"].err
    assert re.fullmatch(r"p:s/e (_text\+\d+|msr_read)\n", steps["shared name"].out)


@pytest.mark.guest
def test_fprobes_are_listed_and_deleted(kernel, steps):
    step = steps["fprobes"]
    listed = [(one["probe"], one["place"], one["return"]) for one in step.records]
    expected = [("fprobe", "vfs_read", True), ("tprobe", "sched_switch", False)]
    assert (listed, step.status) == ((expected, 0) if is_newer(kernel) else ([], 1)), step.err


def test_each_site_of_a_tracepoint_gets_a_probe(kernel, dwfind):
    sites = dwfind("-k", kernel.vmlinux, "-P", "trace_kfree_skb", "--json").records
    assert len(dwfind("-k", kernel.vmlinux, "-D", "trace_kfree_skb").lines) == len(sites) > 1


def test_a_module_of_an_unknown_kernel_gets_only_what_is_named(dwfind):
    module = corpus("modules") / "kernel/arch/x86/kernel/msr.ko"
    assert "$arg" not in dwfind("-m", module, "-D", "msr_read%return $params").out
    named = dwfind("-m", module, "-D", "msr_read%return count")
    assert "count=$arg3:" in named.out and "needs a kernel with" in named.err


@pytest.mark.parametrize(
    ("argument", "reason"),
    [("$stack2049", "only up to"), ("count:%pd", "struct dentry"), ("buf:char", "give an index")],
)
def test_what_no_kernel_takes(kernel, dwfind, argument, reason):
    assert reason in dwfind("-k", kernel.vmlinux, "-D", f"vfs_read {argument}", status=1).err


def test_a_uprobe_has_no_type_of_the_kernel(dwfind, build):
    program = build("gcc -O2 -g", "kernel/awkward.c")
    for cast in ("symbol", "symstr", "%pd"):
        assert "only a kprobe" in dwfind("-x", program, "-D", f"main %di:{cast}", status=1).err
