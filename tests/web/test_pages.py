"""What the live pages say of stored runs, bugs, series and APIs."""

import html
import re

import pytest
import sqlalchemy as sa

from apitest.core.settings import Settings
from apitest.core.verdicts import Outcome, Verdict
from apitest.store import retests, runs, schema
from apitest.web import failures
from apitest.web.server import make_app
from tests.support.stored import CRASH, NO_KERNEL, PASS, RAISED, WRONG, line, store

OUTCOMES = {line("abs"): PASS, line("Tensor.exp"): WRONG, line("sin"): CRASH, line("tan"): NO_KERNEL}


def text(client, address, status=200):
    answer = client.get(address, follow_redirects=True)
    assert answer.status_code == status, answer.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.text.partition("<main>")[2])).split())


def test_every_link_leads_to_a_page_and_no_page_holds_a_secret(app, record, desk):
    said = "hunter2hunter2 at https://example.org/a?token=t0ken"
    outcomes = OUTCOMES | {line("log"): Outcome(Verdict.ERROR, "subject.forward", said, output=said)}
    record("a+b@c=d:é", outcomes, env={"FLAGS_x": "hunter2hunter2"})
    client, found, left = app.test_client(), {"/"}, ["/"]
    while left:
        answer = client.get(address := left.pop())
        assert answer.status_code == 200, address
        assert "hunter2" not in answer.text and "t0ken" not in answer.text, address
        links = {html.unescape(link) for link in re.findall(r'(?:href|src)="(/[^"#]*)', answer.text)}
        fresh = {link for link in links - found if address != "/apis" or "exp" in link}
        left += fresh
        found |= fresh
    kinds = {"/bugs/1", "/apis/paddle.Tensor.exp", "/devices", "/series", "/groups/", "/cases/", "/parts/page.css"}
    assert all(any(kind in link for link in found) for kind in kinds)


@pytest.mark.parametrize(
    ("outcomes", "stored", "conclusion", "kind"),
    [
        ({line("abs"): PASS}, {}, "Nothing failed in 1 checked case.", 3),
        ({line("abs"): PASS}, {"skipped": 2}, "but 2 lines were skipped", 2),
        ({line("abs"): PASS}, {"gate": {"baseline": ["old"]}}, "0 cases failed.", 2),
        ({line("abs"): None}, {}, "the run is incomplete", 2),
        ({line("abs"): None}, {"state": "open"}, "Not finished", 2),
        ({line("abs"): NO_KERNEL}, {}, "only 0 of 1 cases were checked", 2),
        ({}, {}, "the run is empty", 2),
        (OUTCOMES, {}, "2 cases failed.", 0),
    ],
)
def test_a_run_is_green_only_if_it_is_whole_and_clean(app, desk, outcomes, stored, conclusion, kind):
    run = desk.store("run", outcomes)
    with desk.database.write() as conn:
        runs.update(conn, run.id, priority=0, **stored)
    shown = re.search(r'id="conclusion" class="kind-(\d)">([^<]*)', app.test_client().get("/runs/run").text)
    assert conclusion in shown[2] and int(shown[1]) == kind


def test_groups_come_in_parts_and_follow_late_verdicts_and_retests(database, monkeypatch):
    monkeypatch.setattr(failures, "_PAGE", 2)
    monkeypatch.setattr(failures, "_READING_SECONDS", 0)
    client = make_app(Settings(), database).test_client()
    run = store(database, "run", {line("exp", size): WRONG for size in range(1, 6)} | {line("sum"): RAISED})

    def settled():
        return next(page for page in (text(client, "/runs/run") for _ in range(30)) if "to be read" not in page)

    assert "4 failures still to be read" in text(client, "/runs/run")
    with database.write() as conn:
        # As if it had been stamped long before it was committed.
        conn.execute(sa.update(schema.verdicts).where(schema.verdicts.c.position == 5).values(finished_at=-9))
    assert re.search(r"paddle\.exp .* 5 cases .* paddle\.sum .* 1 case ", settled())
    with database.write() as conn:
        retests.withdraw(conn, run.id, [0, 5])
    assert re.search(r"paddle\.exp .* 4 cases", page := settled()) and "paddle.sum" not in page


def test_bugs_are_found_by_state_word_api_and_number(app, record):
    record("run", OUTCOMES | {line(f"op{number}"): RAISED for number in range(1, 3)})
    client = app.test_client()
    assert re.search(r"paddle\.sin.*paddle\.Tensor\.exp.*paddle\.op", text(client, "/bugs"))
    for query in ("search=paddle.exp", "search=*.exp", "search=WRONG+values", "severity=wrong&state=open"):
        assert re.search(r" 1 bug .*Tensor\.exp", text(client, f"/bugs?{query}")), query
    assert "No bug matches" in text(client, "/bugs?state=fixed")
    assert text(client, "/bugs?search=%231").startswith("#1 ")
    assert "Tensor.exp" in text(client, "/apis/paddle.exp")
    assert "No run has shown a bug" in text(client, "/apis/paddle.abs")


def test_a_series_shows_what_each_night_brought(app, record):
    for at, (name, outcome) in enumerate({"first": PASS, "second": WRONG, "third": PASS, "fourth": WRONG}.items(), 1):
        record(name, {line("exp"): outcome, line("abs"): PASS}, series="nightly", at=at)
    client = app.test_client()
    assert "nightly 4 fourth complete 1" in text(client, "/series")
    nights = r"fourth .* 1 returned #1 .* third .* 1 fixed #1 .* second .* 1 new #1 .* first .* Open bugs 1"
    assert re.search(nights, text(client, "/series/nightly"))
    assert re.search(r"held to the series nightly.* 1 fixed #1", text(client, "/runs/third"))


def test_a_wrong_address_says_what_is_wrong(app, record):
    record("run", OUTCOMES)
    client = app.test_client()
    for address, status, said in [
        ("/runs/nope", 404, "no run named 'nope'"),
        ("/runs/run/groups/nope", 404, "no failing group"),
        ("/runs/run/cases/nope", 404, "no finished case"),
        (f"/bugs/{10**30}", 404, "no bug"),
        ("/series/nope", 404, "no series"),
        ("/apis/paddle.nope", 404, "not in the catalog"),
        ("/bugs?state=closed", 400, "none of open, accepted, fixed"),
        ("/bugs?owner=%00", 400, "NUL"),
        (f"/?page={10**30}", 200, "Previous page"),
        ("/parts/words.py", 404, "Not Found"),
    ]:
        assert said in text(client, address, status)
