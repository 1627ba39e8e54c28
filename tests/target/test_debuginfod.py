"""Downloads from Debian's debuginfod, on loopback."""

import socket
import subprocess
import time
from functools import partial

import pytest
from support.debug_files import STORE, assert_reads_debuginfo, build_id, copy, strip
from support.programs import TESTDATA
from support.running import DWFIND, run

PORT = 8002
SERVER = f"http://127.0.0.1:{PORT}"


def url_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def wait_until_served(enter, file, folder):
    fetch = [*enter, "debuginfod-find", "debuginfo", build_id(file)]
    for attempt in range(600):
        # The client remembers a miss, so each attempt has a cache of its own.
        cache = {"DEBUGINFOD_CACHE_PATH": folder / f"{file.name}-{attempt}"}
        if run(*fetch, env=client(SERVER, folder) | cache, status=None).status == 0:
            return
        time.sleep(0.1)
    pytest.fail(f"debuginfod never served {file}")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A server with a program, its dwz file and its source, none of which dwfind finds locally."""
    folder = tmp_path_factory.mktemp("served")
    source = copy(TESTDATA / STORE, folder / "source/store.c")
    files = folder / "files"
    files.mkdir()
    for name, step in (("prog", 7), ("other", 9)):
        run("gcc", "-O2", "-g", f"-DSTEP={step}", source, "-o", files / name)
    run("dwz", "-m", "common", "-M", "/no/such/common", "prog", "other", cwd=files)
    # debuginfod listens on every address, so it gets a network that has only loopback.
    script = 'ip link set lo up && echo && exec "$@" >/dev/null 2>&1'
    command = ["unshare", "-Urn", "sh", "-c", script, "sh", "debuginfod", "-p", str(PORT)]
    command += ["-d", folder / "index", "-F", files]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline()
            enter = ["nsenter", "--user", "--net", "--preserve-credentials", "-t", server.pid]
            for name in ("prog", "common"):
                wait_until_served(enter, files / name, folder)
            yield enter, files / "prog", source
        finally:
            server.kill()


def client(url, folder):
    return {
        "DEBUGINFOD_URLS": url,
        "DEBUGINFOD_CACHE_PATH": folder / "downloads",
        "DEBUGINFOD_TIMEOUT": 1,
        "no_proxy": "127.0.0.1",
    }


@pytest.mark.namespaces
def test_debug_dwz_and_source_files(served, tmp_path):
    enter, program, source = served
    stripped = strip(program, tmp_path / "prog")
    env = {**client(SERVER, tmp_path), "DEBUGINFOD_TIMEOUT": 60}
    assert_reads_debuginfo(partial(run, *enter, DWFIND), program, "-x", stripped, env=env)
    # The server reads the source in place, so a mount hides it from the client alone.
    hide = f'mount -t tmpfs none {source.parent} && exec "$@"'
    listing = [*enter, "unshare", "-m", "sh", "-c", hide, "sh", DWFIND, stripped, "-L", "restock"]
    assert (
        "shelf->items += amount;"
        not in run(*listing, env={**env, "DEBUGINFOD_URLS": ""}, status=1).out
    )
    assert "shelf->items += amount;" in run(*listing, env=env).out


@pytest.mark.namespaces
def test_server_without_the_file(build, served, tmp_path):
    stripped = strip(build("gcc -O2 -g", STORE), tmp_path / "prog")
    env = {**client(SERVER, tmp_path), "DEBUGINFOD_TIMEOUT": 60}
    message = run(*served[0], DWFIND, "-x", stripped, "-P", "weigh", env=env, status=1).err
    assert "debuginfod, which does not have it" in message


@pytest.mark.parametrize("listens, cause", [(False, "Connection refused"), (True, "too slow")])
def test_server_down_or_slow(dwfind, build, tmp_path, listens, cause):
    program = build("gcc -O2", STORE)
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        if listens:
            listener.listen()
        result = dwfind("-x", program, "-P", "restock", env=client(url_of(listener), tmp_path))
    assert cause in result.err and "restock+0" in result.out


def test_not_asked_without_urls(dwfind, build, tmp_path):
    result = dwfind("-x", build("gcc -O2", STORE), "-P", "restock", env=client("", tmp_path))
    assert "debuginfod," not in result.err and not (tmp_path / "downloads").exists()
