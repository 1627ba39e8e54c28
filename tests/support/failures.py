"""The `return` that each call of testdata/kernel/failing_calls.c takes, found by its text."""

import errno
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    file: str
    function: str
    # A pattern for the line that governs the `return`, which is the next one in the function.
    condition: str
    error: str
    # Where the function is a helper, the one that it is inlined into.
    host: str = None

    @property
    def errno(self):
        return getattr(errno, self.error)

    def line(self, source_tree):
        text = (source_tree / self.file).read_text()
        head = re.search(rf"^\w.*\b{self.function}\([^;{{]*{{", text, re.M)
        condition = re.compile(self.condition).search(text, head.end())
        found = re.compile(r"\breturn\b.*").search(text, condition.end())
        assert f"-{self.error}" in found[0] and "\n}" not in text[head.end() : found.end()], self
        return text.count("\n", 0, found.start()) + 1


FAILURES = {
    "read-write-only": Failure("fs/read_write.c", "vfs_read", "FMODE_READ", "EBADF"),
    "read-epoll": Failure("fs/read_write.c", "vfs_read", "FMODE_CAN_READ", "EINVAL"),
    "read-into-kernel": Failure("fs/read_write.c", "vfs_read", "access_ok", "EFAULT"),
    "write-read-only": Failure("fs/read_write.c", "vfs_write", "FMODE_WRITE", "EBADF"),
    "map-nothing": Failure("mm/mmap.c", "do_mmap", "!len", "EINVAL"),
    "map-write-only": Failure("mm/mmap.c", "do_mmap", "FMODE_READ", "EACCES"),
    "map-to-write": Failure("mm/mmap.c", "do_mmap", r"!\(file->f_mode & FMODE_WRITE", "EACCES"),
    "map-folder": Failure("mm/mmap.c", "do_mmap", "!file->f_op->mmap|!can_mmap_file", "ENODEV"),
    "protect-unaligned": Failure("mm/mprotect.c", "do_mprotect_pkey", "~PAGE_MASK", "EINVAL"),
    "pipe-flags": Failure("fs/pipe.c", "__do_pipe_flags", "O_CLOEXEC", "EINVAL"),
    "dup-onto-itself": Failure("fs/file.c", "ksys_dup3", "oldfd == newfd", "EINVAL"),
    "socket-flags": Failure(
        "net/socket.c", "__sys_socket_create", "~SOCK_TYPE_MASK", "EINVAL", "__sys_socket"
    ),
    "socket-family": Failure("net/socket.c", "__sock_create", ">= NPROTO", "EAFNOSUPPORT"),
    "open-link": Failure("fs/namei.c", "may_open", "case S_IFLNK", "ELOOP"),
    "open-folder-to-write": Failure("fs/namei.c", "may_open", "& MAY_WRITE", "EISDIR"),
    "catch-kill": Failure("kernel/signal.c", "do_sigaction", "sig_kernel_only", "EINVAL"),
    "unshare-flags": Failure(
        "kernel/fork.c", "check_unshare_flags", "CLONE_THREAD", "EINVAL", "ksys_unshare"
    ),
    "limit-order": Failure("kernel/sys.c", "do_prlimit", "rlim_cur > new_rlim", "EINVAL"),
    "signal-number": Failure("kernel/signal.c", "check_kill_permission", "valid_signal", "EINVAL"),
    "direct-folder": Failure("fs/fcntl.c", "setfl", "FMODE_CAN_ODIRECT", "EINVAL", "do_fcntl"),
}


def processes(output):
    """From the program's output, the process that made each call. All must have failed aright."""
    rows = re.findall(r"^([a-z-]+) (\d+) (\d+)$", output, re.M)
    assert {name: int(number) for name, _, number in rows} == {
        name: failure.errno for name, failure in FAILURES.items()
    }
    return {name: int(process) for name, process, _ in rows}
