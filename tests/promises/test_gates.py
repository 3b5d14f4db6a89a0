"""A release's baselines and known failures gate a fresh run as they did, so case ids and group ids have not moved.

The run loads a plugin that uses the whole kit, so this also shows that a plugin written for the release still works.
"""

import json

import pytest

from tests.promises import releases

# Its result shares memory with its input, which the first judge did not look for.
STRICTER = "paddle.helped"


@pytest.fixture(scope="module", params=releases.FRESH_RUNS)
def fresh(request, release, tmp_path_factory):
    site = releases.site_with_files(release, tmp_path_factory.mktemp(request.param))
    request.addfinalizer(site.close)
    site(*releases.command_of(release, request.param), "--exclude", STRICTER, code=1)
    return site, request.param


def by_line(text):
    return {row["case"]: lasting(row) for row in map(json.loads, text.splitlines()) if row["api"] != STRICTER}


def lasting(row):
    """What of a result does not depend on the machine, on the inputs' values or on wording."""
    facts = {field: row[field] for field in ("id", "api", "verdict", "stage", "group", "flaky", "fails", "settings")}
    details = {key: value if key == "where" else type(value) for key, value in row["details"].items() if row["fails"]}
    return facts | {"fields": dict.fromkeys(row), "details": details}


def test_each_case_has_the_same_id_verdict_group_and_fields(fresh, desk_of):
    site, name = fresh
    apitest = desk_of(site)
    old, new = apitest.read(f"{name}.jsonl"), apitest("results", name, "--format", "jsonl").out
    assert releases.losses(by_line(old), by_line(new)) == []


@pytest.mark.parametrize("form", ["baseline", "jsonl"])
def test_a_baseline_excuses_what_it_holds_and_no_more(fresh, desk_of, form):
    site, name = fresh
    apitest = desk_of(site)
    apitest("wait", name, "--baseline", f"{name}.{form}", code=0)
    rows = apitest.read(f"{name}.{form}").splitlines(keepends=True)
    shorter = apitest.write("shorter", "".join(row for row in rows if "paddle.wrong_gradient" not in row))
    apitest("wait", name, "--baseline", shorter, code=1)


@pytest.mark.parametrize("field", ["group", "id", "case"])
def test_known_failures_excuse_what_they_name_and_no_more(fresh, desk_of, field):
    site, name = fresh
    apitest = desk_of(site)
    apitest("wait", name, "--known", f"{name}-by-{field}.known", code=0)
    shorter = apitest.write("shorter", apitest.read(f"{name}-by-{field}.known").partition("\n")[2])
    apitest("wait", name, "--known", shorter, code=1)


def test_a_gate_that_fails_against_an_older_judge_says_so_and_a_new_baseline_ends_that(fresh, desk_of):
    site, name = fresh
    apitest = desk_of(site)
    rows = apitest.read(f"{name}.baseline").splitlines(keepends=True)
    old = apitest.write("older", "".join(row for row in rows if "paddle.wrong_gradient" not in row))
    assert "The judge changed from version 1" in apitest("wait", name, "--baseline", old, code=1).out
    apitest("report", name, "--no-gate", "--save-baseline", "newer")
    assert "The judge changed" not in apitest("wait", name, "--baseline", "newer", code=0).out
