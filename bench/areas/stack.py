"""The stacks of a recording."""

from race import DWFIND, ROOT, Race, corpus, output_of, row, scratch

SAMPLES = 10_000
FREQUENCY = 2000


@row
def recording() -> Race:
    path = str(scratch("perf.data"))
    record = ["perf", "record", "-N", "-e", "cpu-clock:u", "-F", str(FREQUENCY), "--call-graph", "dwarf"]
    work = [corpus("python"), "-S", str(ROOT / "bench/workload.py"), str(SAMPLES / FREQUENCY)]
    output_of(*record, "-o", path, "--", "env", "PYTHONHOME=/usr", *work)
    pair = ([DWFIND, "--stack", path], ["perf", "script", "-i", path, "-F", "ip,sym,dso", "--inline"])
    return Race(f"`--stack`, {SAMPLES:,} samples of python3.11d", "`perf script --inline`", [pair], runs=1)
