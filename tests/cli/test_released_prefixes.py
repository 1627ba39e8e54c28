"""argp takes any unique prefix of an option, so a new option can break a released script."""

import subprocess

from support.running import DWFIND

# Those of 0.1.0. The names in one group are the same option.
RELEASED = """
add addr bootconfig cache cfi check color coverage debug-dir definition del demangle die dry-run exec
externs file-offsets filter force format funcs help ignore jobs json kaslr-offset line list list-rules
load-address markers max-probes module no-cache no-demangle no-inlines only oops pid points
program-name quiet range return-addresses source source-map stack strict sysroot,symfs target-ns usage
vars verbose version vmlinux why
"""


def released_prefixes():
    groups = [group.split(",") for group in RELEASED.split()]
    for group in groups:
        for name in group:
            for prefix in (name[:length] for length in range(1, len(name))):
                if [g for g in groups if any(other.startswith(prefix) for other in g)] == [group]:
                    yield prefix, name


def answer(option, name):
    """An empty argument, with nothing else, ends each option in a way of its own."""
    done = subprocess.run([DWFIND, f"--{option}=", "--strict=", "--version"], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr.replace(f"'--{option}'", f"'--{name}'")


def test_each_released_prefix_means_what_it_did():
    prefixes = dict(released_prefixes())
    assert {"t", "fu", "sy", "sym"} <= prefixes.keys()
    whole = {name: answer(name, name) for name in prefixes.values()}
    assert not any("ambiguous" in err or "unrecognized" in err for _, _, err in whole.values())
    assert [prefix for prefix, name in prefixes.items() if answer(prefix, name) != whole[name]] == []
