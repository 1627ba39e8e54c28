"""Too little memory or disk, a reader that has left, and an interrupt."""

import os
import re
import signal
import subprocess

import pytest
from support.capped import is_sanitized
from support.running import DWFIND, run

# 1 fails every allocation in turn, which takes minutes.
STRIDE = int(os.environ.get("DWFIND_ALLOCATION_STRIDE", 29))
CACHED_SIZE = 2 << 20


@pytest.fixture(scope="module")
def faults(build):
    return build("gcc -O2 -shared -fPIC", "robust/faults.c", name="faults.so")


def assert_whole_or_honest(result, whole, case):
    """libdw itself ends the program with status 1."""
    assert result.status in (0, 1, 2), f"{case}: {result}"
    if result.status == 0:
        assert result.out == whole.out, f"{case}: {result.err}"
    else:
        assert re.search("(?i)memory", result.err), f"{case}: {result.err}"
        assert whole.out.startswith(result.out), f"{case}: {result.err}"


@pytest.mark.parametrize("form", [[], ["--json"]], ids=["text", "json"])
def test_any_allocation_may_fail(dwfind, inputs, actions, faults, form):
    stdin = (inputs / "addresses").read_text()
    for name, arguments in actions.items():
        if form and name in ("dot", "folded"):
            continue

        def failing(number):
            # A sanitizer has an allocator of its own, which cannot be replaced.
            env = {"LD_PRELOAD": "" if is_sanitized() else faults, "FAIL_ALLOCATION": number}
            return dwfind("-j1", *form, *arguments, cwd=inputs, stdin=stdin, env=env, status=None)

        whole = failing(0)
        assert whole.status == 0
        count = 0 if is_sanitized() else int(whole.err.split()[-1])
        for number in range(count, 0, -STRIDE):
            assert_whole_or_honest(failing(number), whole, (name, number))


def test_a_crash_is_not_called_lack_of_memory(inputs, faults):
    """A sanitizer reports the crash itself, and wants to be loaded first."""
    crash = {} if is_sanitized() else {"LD_PRELOAD": faults, "CRASH_IN_FLUSH": 1}
    result = run("prlimit", "--core=0", DWFIND, inputs / "prog", "-F", env=crash, status=None)
    assert (result.status, result.err) == (-signal.SIGSEGV if crash else 0, "")


def test_a_limit_on_memory(dwfind, inputs, actions):
    stdin = (inputs / "addresses").read_text()
    # A sanitizer reserves terabytes.
    sizes = ["unlimited"] if is_sanitized() else [size << 20 for size in (16, 18, 20, 24, 32, 64)]
    for name, arguments in actions.items():
        whole = dwfind(*arguments, cwd=inputs, stdin=stdin)
        for size in sizes:
            limited = ["prlimit", f"--as={size}", DWFIND, "-j4", *arguments]
            result = run(*limited, cwd=inputs, stdin=stdin, status=None)
            if "error while loading shared libraries" not in result.err:
                assert_whole_or_honest(result, whole, (name, size))
        assert result.status == 0


def test_every_action_meets_a_full_disk_and_a_closed_pipe(inputs, actions):
    def writing_to(descriptor, arguments):
        with open(inputs / "addresses") as stdin:
            streams = {"stdin": stdin, "stdout": descriptor, "stderr": subprocess.PIPE}
            done = subprocess.run([DWFIND, "-q", *arguments], cwd=inputs, timeout=60, **streams)
        os.close(descriptor)
        return done.returncode, done.stderr.decode()

    for name, arguments in actions.items():
        status, message = writing_to(os.open("/dev/full", os.O_WRONLY), arguments)
        assert status == 2 and message.count("No space left") == 1, name
        reader, writer = os.pipe()
        os.close(reader)
        assert writing_to(writer, arguments) == (0, ""), name


def test_the_target_does_not_stand_in_for_a_closed_input(inputs):
    result = run("sh", "-c", 'exec "$0" -A - "$1" <&-', DWFIND, inputs / "prog", status=2)
    assert result.out == "" and "cannot read standard input" in result.err


@pytest.fixture(scope="module")
def cached(dwfind, inputs, tmp_path_factory):
    """A command that fills the cache, and its answer on the uncompressed program."""
    folder = tmp_path_factory.mktemp("cached")
    strings, program = folder / "strings", folder / "prog"
    run("objcopy", f"--dump-section=.debug_str={strings}", inputs / "prog", program)
    os.truncate(strings, CACHED_SIZE)
    run("objcopy", f"--update-section=.debug_str={strings}", program)
    run("objcopy", "--compress-debug-sections", program)
    return [DWFIND, program, "-P", "inner*"], dwfind(inputs / "prog", "-P", "inner*").out


def test_an_interrupt_during_a_cache_write_leaves_nothing(cached, faults, tmp_path):
    command, answer = cached
    cache = {"XDG_CACHE_HOME": tmp_path}
    if not is_sanitized():
        interrupt = {"LD_PRELOAD": faults, "INTERRUPT_WRITE": 1}
        run("env", "--default-signal=INT", *command, env=cache | interrupt, status=-signal.SIGINT)
        assert not list((tmp_path / "dwfind").iterdir())
    assert run(*command, env=cache).out == answer
    assert len(list((tmp_path / "dwfind").iterdir())) == 1


@pytest.mark.namespaces
@pytest.mark.parametrize(
    "spoil, entries",
    [
        ("mount -o remount,size=1m .", 0),
        ("mount -o remount,ro .", 0),
        ("mkdir -m 700 dwfind && mount -o remount,ro .", 0),
        ('"$@" >/dev/null && mount -o remount,ro .', 1),
    ],
)
def test_a_full_or_read_only_cache_changes_no_answer(cached, tmp_path, spoil, entries):
    command, answer = cached
    script = f"mount -t tmpfs none {tmp_path} && cd {tmp_path} && {spoil}"
    script += ' && "$@" && find . -type f | wc -l'
    confined = ["unshare", "-Urm", "sh", "-c", script, "sh", *command]
    result = run(*confined, env={"XDG_CACHE_HOME": tmp_path})
    assert (result.out, result.err) == (f"{answer}{entries}\n", "")


def test_a_cache_that_runs_out_of_descriptors_changes_no_answer(cached, tmp_path):
    command, answer = cached
    for limit in range(5, 9):
        cache = {"XDG_CACHE_HOME": tmp_path / str(limit)}
        assert run("prlimit", f"--nofile={limit}", *command, env=cache).out == answer
