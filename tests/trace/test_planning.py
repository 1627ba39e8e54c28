"""What --trace does before it needs tracefs. Every run here has -n."""

import re

import pytest


@pytest.fixture
def plan(dwfind, build):
    program = build("gcc -O2 -g -pthread", "trace/calls.c")
    return lambda *words, **options: dwfind("-n", "-x", program, *words, **options)


def test_a_dry_run_shows_the_events_and_runs_no_command(plan, tmp_path):
    records = plan("--json", "--trace", "sell amount", "--trace", "check%return", "--", "touch", tmp_path / "ran").records
    assert [(record["probe"], record["return"], record["dry_run"]) for record in records] == [
        ("uprobe", False, True),
        ("uprobe", True, True),
    ]
    assert len({record["group"] for record in records}) == 1
    assert not (tmp_path / "ran").exists()


def test_probes_at_one_address_share_an_event(plan):
    assert len(plan("--json", "--trace", "sell amount", "--trace", "sell grade if amount").records) == 1


def test_words_after_the_dashes_are_a_command_only_with_trace(dwfind, plan, build):
    program = build("gcc -O2 -g -pthread", "trace/calls.c")
    assert dwfind("-P", "sell", "--", program).lines
    assert dwfind("-n", program, "--trace", "sell", "--", "ls", "-l", "", "--").lines
    plan("--trace", "sell", "stray", status=2)


def test_one_who_takes_the_command_for_the_target_is_told_of_x(dwfind, plan):
    assert "add -x ./shop" in dwfind("-n", "--trace", "sell_no_kernel", "--", "./shop", status=1).err
    assert "add -x" not in plan("--trace", "sell_no_kernel", "--", "./shop", status=1).err


@pytest.mark.parametrize(
    "condition, is_filtered",
    [
        ("amount == 3", True),
        ("item->color != GREEN", True),
        ("((struct item *)name)->flags & 4", True),
        ("(short)amount < -LIMIT", True),
        ('amount == -EINVAL && name == "fig"', True),
        ('amount == 3 || name == "fig"', False),
        ("amount == grade", False),
        ("grade < 256", False),
        ("amount < 1.5", False),
    ],
)
def test_where_a_condition_is_tested(plan, condition, is_filtered):
    assert ("filter at" in plan("-v", "--trace", f"sell if {condition}").err) == is_filtered


@pytest.mark.parametrize(
    "condition, place",
    [
        ("amount ==", ""),
        ("amount = 3", "= 3"),
        ("(amount > 1", ""),
        ("amount > 12ab", "ab"),
        ("amount > 99999999999999999999", "99999999999999999999"),
        ('name == "fig', '"fig'),
        (r'name == "\q"', 'q"'),
        ("amount & 3 == 1", "amount & 3 == 1"),
        ("$params", "$params"),
        ("amount grade", "grade"),
    ],
)
def test_bad_grammar_is_pointed_at(plan, condition, place):
    error = plan("--trace", f"sell if {condition}", status=2).err
    text, caret = re.search(r"^( +sell if.*)\n( *)\^", error, re.M).groups()
    assert text[len(caret) :] == place


@pytest.mark.parametrize(
    "words, status, message",
    [
        (["--trace", "sell if amount == O_RDONLY"], 1, "For a macro, give its number"),
        (["--trace", "sell if item->size"], 1, "no member 'size'"),
        (["--trace", "sell if *item != NULL"], 2, "as a whole; name a member"),
        (["--trace", 'sell if "1" == amount'], 2, "'amount' is a number, and is compared with a string"),
        (["--trace", "sell if " + "!" * 1000 + "amount"], 2, "at most 256 parts"),
        (["--trace", "sell", "--trace", "sell%exit price"], 1, "no variable 'price'"),
        (["--trace", "group:event=sell"], 2, "a group of its own"),
        (["--trace", "sell", "-p", "1", "--", "true"], 2, "but not both"),
        (["--count", "-P", "sell"], 2, "--count goes with --trace"),
        (["-D", "sell if amount"], 2, "dwfind --trace 'sell if amount'"),
    ],
)
def test_mistakes(plan, words, status, message):
    assert message in plan(*words, status=status).err


def test_a_return_has_parameters_only_where_its_entry_is_traced(plan):
    plan("--trace", "sell%return amount", status=1)
    assert len(plan("--json", "--trace", "sell%return amount", "--trace", "sell").records) == 2
