"""Runs the examples of the README and the guide. Those for root are in kernel/test_failing_calls.py."""

import pytest
from support.running import BUILD
from support.transcripts import README, copy_guide_programs, examples, guide_jobs


def test_the_listing_in_the_readme(tmp_path):
    (example,) = examples(README.read_text(), "$")
    (tmp_path / "build").symlink_to(BUILD)
    example.check(example.run(tmp_path))


@pytest.mark.parametrize("job", guide_jobs())
def test_a_job_of_the_guide(job, tmp_path):
    folder = copy_guide_programs(tmp_path)
    found = examples(guide_jobs()[job], "$")
    assert found
    for example in found:
        example.check(example.run(folder))
