"""Taking the debuginfo out of a program, as distributions do."""

import re
import shutil

from .programs import symbol_addresses
from .running import run

STORE = "target/store.c"


def build_id(file):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", file).out)[1]


def build_id_path(file, suffix=".debug"):
    digits = build_id(file)
    return f".build-id/{digits[:2]}/{digits[2:]}{suffix}"


def copy(file, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, path)
    return path


def keep_debug(program, path):
    run("objcopy", "--only-keep-debug", copy(program, path))
    return path


def strip(program, path, link=None):
    links = [f"--add-gnu-debuglink={link}"] if link else []
    run("objcopy", "--strip-all", *links, copy(program, path))
    return path


def assert_reads_debuginfo(dwfind, program, *target, **options):
    """For store.c: only DWARF knows of `weigh`, and only the full table of `restock`."""
    (site,) = dwfind("--json", "--strict", "-P", "weigh", *target, **options).records
    assert (site["kind"], site["symbol"]) == ("inline", "restock")
    assert int(site["address"], 16) - int(site["offset"]) == symbol_addresses(program)["restock"]
    return site
