"""Presses Tab in a real bash, and looks at the words that the command would then get."""

import shutil

import pytest
from support.running import BUILD, ROOT, run

START_OF_LINE, BACK = "\x01", "\x02"


@pytest.fixture
def complete(build, tmp_path):
    shutil.copy(build("g++ -g", "packaging/names.cc"), tmp_path / "the prog")
    (tmp_path / "sources").mkdir()

    def words_after(keys):
        session = [
            f"PATH={BUILD}:$PATH P='the prog' HISTFILE=",
            f"source {ROOT}/completion/dwfind.bash",
            f"dwfind {keys}{START_OF_LINE}printf '%s\\n' ",
            "exit 0\n",
        ]
        shell = ["setsid", "--wait", "bash", "--norc", "-i"]
        environment = {"HOME": tmp_path, "INPUTRC": "/dev/null", "TERM": "dumb"}
        done = run(*shell, stdin="\n".join(session), env=environment, cwd=tmp_path)
        assert not (tmp_path / "evaluated").exists()
        return done.lines[1:]

    return words_after


@pytest.mark.parametrize(
    "keys, last_word",
    [
        ("--kas\t", "--kaslr-offset"),
        ("--symf\t", "--symfs"),
        ("--color=al\t", "--color=always"),
        ("--format bp\t", "bpftrace"),
        ("--check --only unmarked\t", "unmarked-declaration"),
        ("-x the\t", "the prog"),
        ("-s so\t", "sources/"),
        ("-x the\\ prog -L quar\t", "quarry_only_here"),
        ("'the prog' --points=quar\t", "--points=quarry_only_here"),
        ('--exec="the prog" -D \'quar\t', "quarry_only_here"),
        ('-x "$P" -P quar\t', "quarry_only_here"),
        ("-x ~/the\\ prog -P quar\t", "quarry_only_here"),
        ("the\\ prog -P dep\t", "depot::fill"),
        ("the\\ prog -P depot::f\t", "depot::fill"),
        ("-x absent -P main%ex\t", "main%exit"),
        ("-x absent -P quar\t", "quar"),
    ],
)
def test_one_word(complete, keys, last_word):
    assert complete(keys)[-1] == last_word


def test_the_target_may_come_later(complete):
    rest = " the\\ prog"
    assert complete(f"-L quar{rest}{BACK * len(rest)}\t") == ["-L", "quarry_only_here", "the prog"]


@pytest.mark.parametrize(
    "start, name",
    [
        ("trap_o", "trap_one$(touch evaluated)"),
        ("trap_t", "trap_two`touch evaluated`"),
        ("trap_q", "trap_quote'$(touch evaluated)'"),
    ],
)
def test_names_are_never_evaluated(complete, start, name):
    assert complete(f"the\\ prog -P {start}\t")[-1] == name
    for quote in "'\"":
        assert complete(f"the\\ prog -P {quote}{start}\t{quote}")[-1] == start
