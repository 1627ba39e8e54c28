"""Definitions for Debian's kernels, whose parameters follow the calling conventions."""

import re

import pytest
from support.corpus import corpus
from support.running import run

pytestmark = pytest.mark.corpus


@pytest.mark.parametrize(
    "probe, line",
    [
        ("vfs_read file count", "p:probe/vfs_read vfs_read+0 file=%di:x64 count=%dx:x64"),
        ("vfs_read%return $retval", "r:probe/vfs_read__return vfs_read+0 $retval"),
        ("vfs_read n=$arg3:u64", "p:probe/vfs_read vfs_read+0 n=$arg3:u64"),
        ("vfs_read buf[2]@user", "p:probe/vfs_read vfs_read+0 buf=+u2(%si):s8"),
        ("vfs_read jiffies", "p:probe/vfs_read vfs_read+0 jiffies=@jiffies+0:x64"),
    ],
)
def test_line(dwfind, probe, line):
    assert dwfind("-k", corpus("vmlinux"), "-D", probe).lines == [line]


@pytest.mark.parametrize(
    "probe, reason",
    [
        ("vfs_read current_task->pid", "per-CPU"),
        ("vfs_read @cpu_number", "per-CPU"),
        ("vfs_read boot_command_line[0]", "__init data"),
        ("vfs_read+5 $arg1", "only at the entry"),
        ("start_kernel", "__init"),
    ],
)
def test_refusal(dwfind, probe, reason):
    result = dwfind("-k", corpus("vmlinux"), "-D", probe, status=1)
    assert result.out == "" and reason in result.err


@pytest.mark.parametrize(
    "probe, warning",
    [("vfs_read @no_such_name", "no such symbol"), ("ZSTD_execSequenceEnd $arg1", "is a clone")],
)
def test_warning(dwfind, probe, warning):
    assert warning in dwfind("-k", corpus("vmlinux"), "-D", probe).err


def test_the_source_shows_a_pointer_to_per_cpu_data(dwfind):
    target = ("-k", corpus("vmlinux"), "-s", corpus("linux-source"))
    for probe in ("dev_get_tstats64 dev->tstats->rx_packets", "free_percpu ptr:x8[1]"):
        assert "points to per-CPU data" in dwfind(*target, "-D", probe, status=1).err
    assert dwfind(*target, "-D", "dev_get_tstats64 dev->tstats dev->netdev_ops->ndo_open").err == ""


def test_all_sites_of_an_event_agree(dwfind):
    result = dwfind("-k", corpus("vmlinux"), "--json", "-D", "type_show $params")
    shapes = {tuple((a["name"], a["type"]) for a in r["arguments"]) for r in result.records}
    assert len(result.records) == run("nm", corpus("vmlinux")).out.count(" t type_show\n")
    assert len(shapes) == 1 and all(re.fullmatch(r"_text\+\d+", r["place"]) for r in result.records)


def test_arm64(dwfind):
    result = dwfind("-k", corpus("arm64-vmlinux"), "-D", "vfs_read file count")
    assert re.fullmatch(r"p:probe/vfs_read vfs_read\+\d+ file=%x0:x64 count=%x2:x64\n", result.out)
    result = dwfind("-k", corpus("arm64-vmlinux"), "-D", "vfs_read $arg1 count")
    assert result.lines == ["p:probe/vfs_read vfs_read+0 $arg1 count=%x2:x64"]
    result = dwfind("-k", corpus("arm64-vmlinux"), "-D", "vfs_read%return $retval")
    assert result.lines == ["r:probe/vfs_read__return vfs_read+0 $retval"]
