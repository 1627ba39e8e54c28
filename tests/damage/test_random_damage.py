"""A little of what scripts/damage does at length."""

from support.running import ROOT, run

COPIES = 100


def test_damaged_copies_give_no_crash_and_no_hang(tmp_path):
    result = run(ROOT / "scripts/damage", COPIES, "--jobs=2", env={"TMPDIR": tmp_path})
    assert result.out.startswith(f"{COPIES} copies") and result.out.endswith(" 0 faults\n")
