"""Big sound files answer within the cap that damaged ones get, on any number of threads."""

import pytest
from support.capped import capped
from support.corpus import corpus

# As many arenas as malloc would allow itself on 64 cores.
MANY_CORES = {"MALLOC_ARENA_MAX": 512}


def assert_same_under_cap(dwfind, *arguments):
    free = dwfind("-j2", *arguments, status=None)
    held = capped("-j64", *arguments, status=free.status, env=MANY_CORES, seconds=120)
    assert free.out and held.out == free.out


@pytest.mark.corpus
@pytest.mark.parametrize("action", ["-L vfs_read", "-V kmalloc", "-F *", "--check"])
def test_kernel(dwfind, action):
    assert_same_under_cap(dwfind, *action.split(), "-k", corpus("vmlinux"))


@pytest.mark.corpus
@pytest.mark.parametrize("action", ["-F *", "--check"])
def test_compressed_cxx_library(dwfind, action):
    root = corpus("rados")
    (library,) = root.glob("usr/lib/*/ceph/libceph-common.so.2")
    assert_same_under_cap(dwfind, *action.split(), "--sysroot", root, "-x", library)
