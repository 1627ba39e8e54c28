"""A result holds its own warnings and skipped sites, though stderr has each text only once."""


def codes(items):
    return [item["code"] for item in items]


def test_each_result_keeps_a_warning_that_is_printed_once(dwfind, build):
    program = build.case("inline_and_outline") / "prog"
    result = dwfind(program, "--json", "-P", "meter%return", "-P", "meter%return")
    assert result.err.count("misses 3 inlined calls") == 1
    assert len(result.records) == 2
    for site in result.records:
        assert codes(site["caveats"]) == ["missed-inlined"]
        assert site["caveats"][0]["message"].splitlines()[0] in result.err
        assert codes(site["skipped"]) == ["no-return"] * 3
        assert sorted(skipped["symbol"] for skipped in site["skipped"]) == ["a", "b", "c"]


def test_only_the_first_record_lists_the_skipped_sites(dwfind, build):
    first, *others = dwfind(build.case("partial_inline") / "prog", "--json", "-Pdrain").records
    assert "drain.part.0" in [s["symbol"] for s in first["skipped"] if s["code"] == "continuation"]
    assert others and not any(site["skipped"] for site in others)


def test_a_warning_about_one_site_stays_with_it(dwfind, build):
    sites = dwfind(build.case("icf") / "prog-lld", "--json", "-Papples", "-Pmain").records
    assert [codes(site["caveats"]) for site in sites] == [["folded"], []]
