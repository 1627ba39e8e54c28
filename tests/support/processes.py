"""Processes that tests start and then look into."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def started(*command, **options):
    """Gives a process, with its `first_line`, once it has printed that. It ends with its input."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([str(word) for word in command], **pipes, **options) as process:
        try:
            process.first_line = process.stdout.readline().strip()
            assert process.first_line
            yield process
            process.stdin.close()
            process.wait(timeout=60)
        except BaseException:
            process.kill()
            raise


def thread_states(pid):
    """The letter of each thread's state, by its ID."""
    return {
        int(task.name): (task / "stat").read_text().rpartition(")")[2].split()[0]
        for task in Path(f"/proc/{pid}/task").iterdir()
    }


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def wait_until_asleep(pid):
    wait_until(lambda: set(thread_states(pid).values()) == {"S"})
