"""`apitest bisect`. Where the executor is not the point, a script says what each try on a build gives."""

import functools
import os
import random
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apitest.bugs.bisect import bisection
from apitest.bugs.bisect.failures import Sight, State
from apitest.bugs.bisect.search import search
from apitest.core import builds
from apitest.core.verdicts import Flaky, Outcome, Verdict
from apitest.store import results
from apitest.supervisor.shrinking import Fault
from tests.bugs import stand_in_builds
from tests.support.stored import CRASH, NO_KERNEL, PASS, RAISED, WRONG, line

LINE = line("exp")
REFUSED = Outcome(Verdict.INVALID, "subject.forward", "ValueError: no")
ENDS = {".": PASS, "W": WRONG, "C": CRASH, "E": RAISED, "u": NO_KERNEL, "i": REFUSED}
# These environments never change, so each is asked only once.
build_of = functools.cache(builds.of_interpreter)


def sight(outcome):
    return Sight.of(Fault(LINE, outcome))


@pytest.fixture(scope="module")
def environments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")
    for number in range(8):
        stand_in_builds.environment(folder / f"b{number}", f"9.0.{number}")
    stand_in_builds.environment(folder / "empty")
    return folder


@pytest.fixture
def history(desk, environments, monkeypatch):
    """Bisects builds b0, b1, ..., each of which ends as its letter says, or as a function of the try's number does."""
    script = SimpleNamespace(opened=[], ends=[])
    monkeypatch.chdir(environments)
    monkeypatch.setattr(builds, "of_interpreter", build_of)

    def opener(target, cache):
        @contextmanager
        def opened(build):
            script.opened.append(build.name)
            end = script.ends[int(build.name[1:])]
            if end == "!":
                raise bisection.Obstacle("ImportError: libphi.so")
            yield lambda: sight(ENDS[end() if callable(end) else end])

        script.target = target
        return opened

    def bisect(ends, *more, name=LINE, code=0, only=None):
        script.ends = ends
        names = [f"b{number}" for number in (range(len(ends)) if only is None else [only])]
        return desk("bisect", name, *names, *more, code=code)

    monkeypatch.setattr(bisection, "opener", opener)
    script.bisect = bisect
    return script


@given(st.integers(1, 20), st.integers(1, 20), st.sets(st.integers(0, 39)), st.booleans())
def test_the_search_gives_exactly_the_builds_that_the_change_may_be_in(before, after, silent, fixed):
    old, new = (State.FAILS, State.CLEAN) if fixed else (State.CLEAN, State.FAILS)
    states = [State.UNKNOWN if at in silent else each for at, each in enumerate([old] * before + [new] * after)]
    asked = set()
    change = search(len(states), lambda at: asked.add(at) or states[at])
    if old in states and new in states:
        last_old = max(at for at, each in enumerate(states) if each is old)
        assert (change.to, change.before, change.after) == (new, last_old, states.index(new))
        assert silent or len(asked) <= 2 + (len(states) - 2).bit_length()
    else:
        assert change is None or None in (change.before, change.after)


@pytest.mark.parametrize(
    ("ends", "flags", "answer", "code"),
    [
        (".....WWW", (), "It first fails in b5, after b4.", 0),
        ("CCiii", (), "It is fixed in b2, after b1.", 0),
        # Other faults stand where the search looks first.
        ("..CC!.WW", (), "It first fails in b6, after b5.", 0),
        (".WWECCWW", (), "It first fails in b1, after b0.", 0),
        ("uE..W", (), "It first fails in b4, after b3.", 0),
        ("E..WW", ("--fixed",), "It is fixed in b1, after b0.", 0),
        ("..CuWW", (), "It first fails in b2 or b3 or b4, after b1.", 3),
        ("uuWW", (), "It fails from b2 on, and no build before that can say.", 3),
        ("WWu!", (), "It fails up to b1, and no build after that can say.", 3),
    ],
)
def test_it_holds_to_one_failure_and_claims_no_more_than_the_builds_say(history, ends, flags, answer, code):
    assert history.bisect(ends, *flags, code=code).out == f"{answer}\n"


def test_a_failure_is_known_again_in_other_words_but_not_taken_for_another():
    def raised(message):
        return sight(Outcome(Verdict.ERROR, "subject.forward", f"ValueError: {message}"))

    first = raised("Number of Inputs(Out@GRAD) should be larger than 1")
    assert raised("Number of Inputs(Out@Grad) should be larger than 1").shows(first)
    assert not raised("the axis is out of range").shows(first)
    once = sight(Outcome(Verdict.PASS, "judge", flaky=Flaky.UNEXPLAINED))
    assert once.shows(sight(CRASH)) and sight(CRASH).shows(once) and not (once.is_clean or once.shows(sight(WRONG)))


@pytest.mark.parametrize("seed", range(4))
def test_a_flaky_failure_is_tried_until_a_pass_means_something(history, seed):
    chance = random.Random(seed)
    first = iter("W")

    def seldom():
        return next(first, "W" if chance.random() < 0.06 else ".")

    done = history.bisect([".", ".", seldom, seldom, seldom, seldom])
    assert done.out == "It first fails in b2, after b1.\n" and "b1 passes in 20 tries" not in done.err.splitlines()[-1]


def test_an_interrupted_bisection_keeps_what_it_has_learned_and_a_finished_one_does_not(history):
    def interrupt():
        raise KeyboardInterrupt

    history.bisect([".", ".", ".", ".", ".", interrupt, "W", "W"], code=130)
    assert history.opened == ["b7", "b0", "b3", "b5"]
    history.opened.clear()
    assert "fails in b6" in history.bisect("......WW").out and history.opened == ["b5", "b6"]
    assert "fails in b1" in history.bisect(".WWWWWWW").out


def test_a_bug_is_a_group_of_the_latest_run_that_has_it_and_keeps_that_runs_settings(desk, history):
    desk.store("older", {line("exp", 7): WRONG}, seed=1)
    run = desk.store("newer", {line("exp", 5): WRONG, LINE: WRONG, line("sin"): NO_KERNEL}, seed=2, timeout=9)
    desk.store("newest", {LINE: PASS})
    wrong, _, unsupported = results.read(desk.database, run)
    assert "fails in b1" in history.bisect(".WWC", "--timeout=4", name=wrong.group.upper()).out
    target = history.target
    assert (target.line, target.options.seed, target.options.timeout) == (LINE, 2, 4)
    history.bisect("..W", "--run", "older", name=wrong.group)
    assert history.target.line == line("exp", 7)
    assert "did not fail" in history.bisect("..W", name=unsupported.group, code=2).err


def test_as_gits_command_it_keeps_to_the_first_failure_and_skips_what_cannot_say(history):
    ends = "W.Cu!"
    for only, code in enumerate([1, 0, 125, 125, 125]):
        history.bisect(ends, only=only, code=code)
    history.bisect(ends, "--fixed", only=0, code=0)
    history.bisect(ends, "--fixed", only=1, code=1)
    assert f"--group {sight(CRASH).group}" in history.bisect(ends, only=2, code=125).err
    history.bisect(ends, "--group", sight(CRASH).group, only=2, code=1)
    history.bisect(ends, only=0, code=125)
    history.bisect(ends, "--forget", only=0, code=1)
    history.bisect("." + ends, only=0, code=0)  # it was built anew


def test_bad_input_names_its_cause(desk, history):
    assert "b0 passes in 20 tries, and b2 cannot say: it is not checked" in history.bisect(".Wu", code=2).err
    assert "the ends do not differ: b0 fails in 3 of 3 tries" in history.bisect("W.W", code=2).err
    refusals = {
        (LINE, "b0", "empty"): "empty has no Paddle",
        (LINE, "b0", "b99"): "'b99' is no environment, wheel, version",
        (LINE, "b0", "gone.whl"): "gone.whl: cannot be read",
        (LINE, "b0", "b0/"): "the ends do not differ",
        (LINE, "3.10.0", "3.9.0"): "from the oldest to the newest",
        (LINE, "--group", "wrong"): "10 hexadecimal digits",
        (LINE, "--record", "there"): "leave out --record",
        ("paddle.exp(", "b0", "b1"): "no call that can be run",
        ("exp", "b0", "b1"): "neither a config line nor a group's id",
        ("0123456789", "b0", "b1"): "no run has a group",
    }
    for arguments, cause in refusals.items():
        assert cause in desk("bisect", *arguments, code=2).err
    assert "has no Paddle" in desk("bisect", LINE, "empty", code=125).out


def test_while_git_bisects_a_mistake_stops_it_and_is_not_taken_for_a_bad_commit(desk):
    git = "git init -q . && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a && git bisect start"
    subprocess.run(git, shell=True, check=True, capture_output=True)
    assert "no call that can be run" in desk("bisect", "paddle.exp(", code=128).err
    assert "--timout" in desk("bisect", LINE, "--timout=3", code=128).err
    assert "give one build" in desk("bisect", LINE, "3.0.0", "3.1.0", code=128).err
    assert "Usage:" in desk("bisect", "--help").out


def test_releases_and_wheels_are_installed_once_and_each_runs_as_itself(site):
    index, cache = site.folder / "index", site.folder / "cache"
    stand_in_builds.wheel(index, "9.0.0")
    stand_in_builds.wheel(index, "9.1.0").write_text("not a wheel")
    newest = stand_in_builds.wheel(site.folder / "dist", "9.2.0", "raises")
    site.write([stand_in_builds.PLUGIN], "planted.py")
    env = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(index)}
    flags = ("--subject=torch", "--check=smoke", "--plugin=planted", "--cache", cache)

    done = site("bisect", LINE, "9.0.0..9.1.0", newest, *flags, env=env, code=3)
    assert done.stdout == f"It first fails in 9.1.0 or {newest}, after 9.0.0.\n"
    assert "Looking for error: ValueError: planted" in done.stderr
    assert "9.1.0 cannot say: pip cannot install 9.1.0: " in done.stderr and "invalid" in done.stderr
    homes = sorted(path.name[:14] for path in cache.glob("*/*") if path.is_dir())
    assert homes[0] == "paddlepaddle-9" and len(homes) == 2 and not list(cache.glob("*/*/lib/*/site-packages/torch"))

    # Another Paddle that hides the installed one would make every release look the same.
    hiding = next(stand_in_builds.environment(site.folder / "other", "1.0").glob("lib/*/site-packages"))
    env |= {"PYTHONPATH": f"{hiding}{os.pathsep}{Path(__file__).parents[2]}"}
    done = site("bisect", LINE, "9.0.0", newest, *flags, env=env, code=2)
    assert "take it out of PYTHONPATH" in done.stderr and "Installing" not in done.stderr
