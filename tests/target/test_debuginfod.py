"""Downloads from Debian's debuginfod, on loopback."""

import socket
import subprocess
import time
import urllib.request

import pytest
from support.debug_files import STORE, assert_reads_debuginfo, build_id, copy, strip
from support.programs import TESTDATA
from support.running import DWFIND, run


def url_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def wait_until_served(url):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        try:
            return opener.open(url).close()
        except OSError:
            time.sleep(0.1)
    pytest.fail(f"debuginfod never served {url}")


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
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, port = url_of(listener), listener.getsockname()[1]
    command = ["debuginfod", "-p", str(port), "-d", folder / "index", "-F", files]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for name in ("prog", "common"):
                wait_until_served(f"{url}/buildid/{build_id(files / name)}/debuginfo")
            yield url, files / "prog", source
        finally:
            server.kill()


def client(url, folder):
    return {
        "DEBUGINFOD_URLS": url,
        "DEBUGINFOD_CACHE_PATH": folder / "downloads",
        "DEBUGINFOD_TIMEOUT": 1,
        "no_proxy": "127.0.0.1",
    }


def test_debug_dwz_and_source_files(dwfind, served, tmp_path):
    url, program, source = served
    stripped = strip(program, tmp_path / "prog")
    env = {**client(url, tmp_path), "DEBUGINFOD_TIMEOUT": 60}
    assert_reads_debuginfo(dwfind, program, "-x", stripped, env=env)
    # The server reads the source in place, so a mount hides it from the client alone.
    hide = f'mount -t tmpfs none {source.parent} && exec "$@"'
    listing = ["unshare", "-Urm", "sh", "-c", hide, "sh", DWFIND, "-x", stripped, "-L", "restock"]
    assert (
        "shelf->items += amount;"
        not in run(*listing, env={**env, "DEBUGINFOD_URLS": ""}, status=1).out
    )
    assert "shelf->items += amount;" in run(*listing, env=env).out


def test_server_without_the_file(dwfind, build, served, tmp_path):
    stripped = strip(build("gcc -O2 -g", STORE), tmp_path / "prog")
    env = {**client(served[0], tmp_path), "DEBUGINFOD_TIMEOUT": 60}
    message = dwfind("-x", stripped, "-P", "weigh", env=env, status=1).err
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
