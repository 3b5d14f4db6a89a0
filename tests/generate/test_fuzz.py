"""`apitest fuzz`, through the real command."""

import json
from contextlib import closing

import pytest

from apitest.cases.grammar import parse
from apitest.runs.state import RunState
from apitest.store import runs
from tests.support.servers import until
from tests.support.site import Site

STEADY = ("--api", "paddle.tanh,paddle.stack,paddle.logical_and", "--cases", 500, "--seed", 4)
PLANTED = ("cumsum", "cos", "tile", "plain_operator", "misdescribed")


@pytest.fixture(scope="module")
def hunt(tmp_path_factory):
    """One hunt in the APIs of the plugin `hunted`."""
    with closing(Site(tmp_path_factory.mktemp("hunt"))) as site:
        apis = ",".join(f"paddle.{name}" for name in PLANTED)
        site.done = site(
            "fuzz", "--plugin", "hunted", "--api", apis, "--cases", 2000, "--name", "h", code=1, timeout=400
        )
        site.rows = list(site.results("h").values())
        listed = site("results", "h", "--groups", "--failing", "--format", "jsonl", code=0).stdout
        site.groups = [json.loads(row) for row in listed.splitlines()]
        yield site


def test_a_rare_fault_is_found_and_shrunk_to_a_line_that_can_be_pasted(hunt):
    assert len(hunt.rows) == 2000
    group = max((each for each in hunt.groups if each["apis"] == ["paddle.cumsum"]), key=lambda each: each["cases"])
    assert group["shrunk"] in hunt.done.stdout
    assert parse(group["shrunk"]).tensors()[0].numel < 64
    (again,) = hunt.run([group["shrunk"]], "--plugin", "hunted", code=1).values()
    assert again["group"] == group["group"]


def test_an_api_that_keeps_dying_neither_eats_the_budget_nor_hides_its_other_faults(hunt):
    verdicts = [row["verdict"] for row in hunt.rows if row["api"] == "paddle.cos"]
    assert 0 < verdicts.count("crash") < len(verdicts) / 8
    assert "mismatch" in verdicts


def test_the_summary_starts_with_the_worst_and_says_what_was_reached(hunt):
    assert hunt.done.stdout.split()[1:3] == ["crash", "paddle.cos"]
    assert hunt.groups[0]["severity"] == "crash"
    for words in ("for 4 of 5 APIs", "were meant to be valid", "broke one rule", "of the build's"):
        assert words in hunt.done.stdout


def test_a_wild_attribute_gets_no_more_memory_than_its_lease(hunt):
    greedy = [row for row in hunt.rows if row["api"] == "paddle.tile" and "alloc" in row["message"]]
    assert greedy and {row["verdict"] for row in greedy} == {"invalid"}


def test_a_plugins_entry_needs_no_description_and_a_faulty_one_is_our_fault(hunt):
    own = [row["verdict"] for row in hunt.rows if row["api"] == "paddle.plain_operator"]
    assert own.count("pass") > len(own) / 2 > 50
    assert "description of paddle.misdescribed is at fault, not Paddle: ZeroDivisionError" in hunt.done.stdout


def test_one_seed_gives_the_same_lines_on_any_slots_through_the_service_and_after_a_kill(site, fleet):
    def finished():
        with database.read() as conn:
            return runs.find(conn, "killed") and RunState.read(conn, "killed").tally.finished

    fleet.serve()
    served = fleet.start("fuzz", *STEADY, "--enqueue", "--name", "served")
    site("fuzz", *STEADY, "--slots", 1, "--name", "one")
    lines = list(site.results("one"))
    assert len(lines) == 500

    database, victim = site.database(), site.start("fuzz", *STEADY, "--slots", 3, "--name", "killed")
    until(lambda: (finished() or 0) > 40, 120)
    victim.kill()
    assert finished() < 500
    site("fuzz", *STEADY, "--slots", 3, "--name", "killed")
    assert list(site.results("killed")) == lines
    database.engine.dispose()

    served.wait(120)
    assert list(fleet.results("served")) == lines


def test_a_source_adds_examples_and_a_budget_ends_the_run_whole(site):
    example = 'paddle.matmul(Tensor([3, 37],"float32"), Tensor([37, 41],"float32"))'
    site("fuzz", example, "--budget", "1s", "--name", "b", "--subject", "torch", "--check", "smoke", "--slots", 1)
    assert site.status("b")["state"] == "complete"
    lines = site.results("b")
    assert all("paddle.matmul(" in line for line in lines) and any("37" in line and "41" in line for line in lines)
    other = site("fuzz", "--cases", 5, "--name", "b", "--subject", "torch", "--check", "smoke", code=2)
    assert "exists with other settings" in other.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--api", "cumsum"), "did you mean paddle.cumsum?"),
        (("--api", "paddle.abs", "--api", "paddle.nothing*"), "'paddle.nothing*' matches no API"),
        (("--api", "paddle.abs", "--exclude", "*"), "leaves no API"),
        (("--budget", "soon"), "--budget takes a length of time"),
        (("--budget", "0"), "longer than 0"),
        (("--budget", "1m", "--cases", "5"), "give one of them"),
        (("--enqueue", "--slots", "2"), "the workers' to choose"),
        (("paddle.save(1)",), "no line of the sources"),
    ],
)
def test_bad_usage_names_its_cause_and_stores_nothing(site, arguments, cause):
    assert cause in site("fuzz", *arguments, code=2).stderr
    assert not (site.folder / "home").exists()
