"""Presses Tab in a real bash and zsh, and looks at the words that the command would then get."""

import re
import shutil

import pytest
from support.running import BUILD, ROOT, run

START_OF_LINE, BACK = "\x01", "\x02"
# For each shell, the command that starts it and the line that loads the completion.
SHELLS = {
    "bash": (["setsid", "--wait", "bash", "--norc", "-i"], f"source {ROOT}/completion/dwfind.bash"),
    # zsh edits lines only on a terminal.
    "zsh": (
        ["script", "--quiet", "--return", "--command", "zsh -f -i", "/dev/null"],
        f"bindkey -e; fpath+=({ROOT}/completion); autoload compinit; compinit -u -C -d $DUMP",
    ),
}


@pytest.fixture(params=SHELLS)
def shell(request):
    return request.param


@pytest.fixture
def complete(build, tmp_path, shell):
    shutil.copy(build("g++ -g", "packaging/names.cc"), tmp_path / "the prog")
    (tmp_path / "sources").mkdir()
    command, loading = SHELLS[shell]

    def words_after(*lines):
        session = [
            f"PATH={BUILD}:$PATH P='the prog' HISTFILE=",
            loading,
            """show() { shift; printf '%s\\n' "$@" >>words; }""",
            *(f"dwfind {keys}{START_OF_LINE}show " for keys in lines),
            "exit 0\n",
        ]
        environment = {"HOME": tmp_path, "INPUTRC": "/dev/null", "TERM": "dumb", "SHELL": "/bin/sh"}
        environment["DUMP"] = tmp_path.parent / "zcompdump"
        (tmp_path / "words").write_text("")
        run(*command, stdin="\n".join(session), env=environment, cwd=tmp_path, timeout=120)
        assert not (tmp_path / "evaluated").exists()
        return (tmp_path / "words").read_text().splitlines()

    return words_after


@pytest.mark.parametrize(
    "keys, last_word",
    [
        ("--kaslr-offset a\t", "auto"),
        ("--color=al\t", "--color=always"),
        ("--format bp\t", "bpftrace"),
        ("--check --only unmarked\t", "unmarked-declaration"),
        ("--check --only=error,unmarked\t", "--only=error,unmarked-declaration"),
        ("--stack the\t", "the prog"),
        ("--check the\t", "the prog"),
        ("--trace f -- pkg-conf\t", "pkg-config"),
        ("--trace f -- cat the\t", "the prog"),
        ("the\\ prog --trace depot::fill\\ lev\t", "depot::fill level"),
        ("the\\ prog -D 'event=depot::fill lev\t", "event=depot::fill level"),
        ("-x the\t", "the prog"),
        ("-s so\t", "sources"),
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
    assert complete(keys)[-1].rstrip("/") == last_word


def test_each_option_of_the_help_is_offered(complete, dwfind):
    """Those that begin another are left out, since Tab has a choice there."""
    options = set(re.findall(r"--[a-z][a-z-]+", dwfind("--help").out))
    unique = sorted(o for o in options if sum(other.startswith(o[:-1]) for other in options) == 1)
    assert len(unique) > 40
    assert [word.rstrip("=") for word in complete(*(f"{o[:-1]}\t" for o in unique))] == unique


@pytest.mark.parametrize("script", ["dwfind.bash", "_dwfind"])
def test_each_kind_of_argument_is_known(dwfind, script):
    kinds = set(re.findall(r"--[a-z-]+\[?=([A-Z]+)", dwfind("--help").out))
    free_text = {"FILTER", "HEX", "N", "NAME", "OLD", "PID"}
    text = (ROOT / "completion" / script).read_text()
    assert kinds - free_text <= set(re.findall(r"\b[A-Z]+\b", text))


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
def test_names_are_never_evaluated(complete, shell, start, name):
    assert complete(f"the\\ prog -P {start}\t")[-1] == name
    for quote in "'\"":
        # Inside quotes, zsh escapes such a name and closes them. bash does not offer it.
        closing, word = ("", name) if shell == "zsh" else (quote, start)
        assert complete(f"the\\ prog -P {quote}{start}\t{closing}")[-1] == word
