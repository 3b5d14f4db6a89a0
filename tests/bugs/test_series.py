"""Series, and what the webhook hears of them."""

import pytest

from apitest.runs import webhook
from apitest.store import series
from tests.support.receiver import SECRET, TRICKLE
from tests.support.servers import until
from tests.support.stored import NO_KERNEL, PASS, RAISED, WRONG, line

on_both = pytest.mark.parametrize("team", ["sqlite", "postgres"], indirect=True)
EXP, SIN, COS = line("exp"), line("sin"), line("cos")


def test_a_planted_fault_is_red_until_it_is_gone_and_the_webhook_hears_each_change_once(site, receiver):
    source, switch = site.write([line("exp", 4), SIN]), site.folder / "exp-is-wrong"
    command, exp = ("run", source, "--series", "nightly", "--plugin", "switched", "--slots", 1), ["paddle.exp"]
    for planted, code, news in [
        (False, 0, []),
        (True, 1, [{"new": exp}]),
        (True, 1, []),
        (False, 0, [{"fixed": exp}]),
        (True, 1, [{"returned": exp}]),
    ]:
        switch.touch() if planted else switch.unlink(missing_ok=True)
        done = site(*command, code=code, env=receiver.env)
        assert receiver.news() == news, done.stdout + done.stderr
    site("bugs", "set", 1, "--state", "accepted", code=0)
    site(*command, code=0)
    assert site("runs", code=0).stdout.count("nightly-2") == 6


@on_both
def test_a_fix_tightens_the_state_and_old_runs_keep_their_exit_codes(team, monkeypatch):
    monkeypatch.setattr(series, "_PAGE", 4)
    nights = [
        ({EXP: WRONG, SIN: PASS, COS: NO_KERNEL}, 1),
        ({EXP: WRONG, SIN: PASS, COS: NO_KERNEL}, 0),
        ({EXP: RAISED, SIN: PASS}, 1),
        ({EXP: PASS, SIN: WRONG, COS: PASS}, 1),
        ({EXP: WRONG, SIN: PASS}, 1),
        ({EXP: PASS, SIN: WRONG}, 1),
        ({EXP: PASS, SIN: PASS, COS: NO_KERNEL}, 1),
        ({EXP: PASS, SIN: PASS, COS: PASS}, 0),
    ]
    codes = {team.night(outcomes, code, series="nightly"): code for outcomes, code in nights}
    for name, code in codes.items():
        team("wait", name, code=code)
    team("wait", list(codes)[1], "--no-gate", code=1)
    team("delete", "--older-than", "0s")
    team.night({EXP: WRONG, SIN: PASS}, 1, series="nightly")


def test_a_run_that_falls_short_never_changes_the_state(team):
    team.night({EXP: WRONG, SIN: WRONG, COS: None}, 1, series="nightly")
    assert "does not change the accepted state" in team.last.out
    team.night({}, 3, series="nightly")
    team.night({EXP: NO_KERNEL, SIN: WRONG, COS: NO_KERNEL}, 1, series="nightly")
    team.night({EXP: WRONG, SIN: PASS}, 1, series="nightly")
    assert "first run of the series" in team.last.out
    team.night({EXP: PASS, SIN: None}, 3, series="nightly")
    team.night({EXP: WRONG, SIN: PASS}, 0, series="nightly")
    team.night({EXP: WRONG, SIN: WRONG}, 1, series="nightly")


def test_one_series_fixes_no_bug_of_another(team):
    team.night({EXP: WRONG}, series="release")
    team.night({EXP: WRONG}, series="develop")
    team.night({EXP: PASS}, series="develop")
    assert team.states() == {1: "open"}
    team.night({EXP: PASS}, series="release")
    assert team.states() == {1: "fixed"}


def test_a_run_that_a_series_cannot_judge_is_refused_before_it_is_stored(team):
    first, plain = team.night({EXP: PASS}, 0, series="nightly"), team.night({EXP: PASS})
    for flags, said in {
        "--series nightly --seed 1": "the series nightly has other settings (seed: 0, not 1)",
        f"--series nightly --baseline {plain}": "keeps its own baseline",
        f"--series weekly --name {first}": "series: nightly, not weekly",
        f"--series nightly --name {plain}": "series: none, not nightly",
        "--series a/b": "--series takes",
        "--series=": "--series takes",
    }.items():
        assert said in team("enqueue", EXP, *flags.split(), code=2).err
    assert len(team("runs").out.splitlines()) == 3


def test_a_failing_webhook_fails_no_run_and_loses_no_call(team, receiver, monkeypatch):
    monkeypatch.setattr(webhook, "_PAUSE_SECONDS", 0)

    def night(outcomes, code, statuses, **env):
        receiver.statuses = statuses
        for name, value in (receiver.env | {"APITEST_WEBHOOK_SECONDS": "30"} | env).items():
            monkeypatch.setenv(name, value)
        team.night(outcomes, code)
        assert SECRET not in team.last.err
        return team.last.err

    assert "status 302" in night({EXP: PASS, SIN: None}, 3, [500, 404, 302])
    assert "failed (Unsupp" in night({f"{EXP}  # <!channel>": WRONG}, 1, [], APITEST_WEBHOOK_URL=SECRET)
    assert receiver.calls == []
    night({COS: PASS}, 0, [503])
    first, second = receiver.calls
    assert first["incomplete"] == "the run is incomplete: 1 cases have no verdict"
    assert second["text"].endswith(" ended. Bugs: 1 new (1).") and "<!channel>" in second["new"][0]["line"]
    assert "no answer in 0.1 s" in night({EXP: PASS}, 0, [TRICKLE] * 3, APITEST_WEBHOOK_SECONDS="0.1")


def test_the_controller_tells_of_a_run_that_nobody_waits_for(fleet, receiver):
    controller = fleet.start("controller", env=receiver.env)
    fleet("enqueue", EXP, "--series", "nightly", "--deadline", "0.1s", code=0)
    until(lambda: receiver.calls, 60, "the webhook's call")
    [call] = receiver.calls
    assert call["series"] == "nightly" and "its deadline passed" in call["incomplete"]
    assert SECRET not in controller.log.read_text()
