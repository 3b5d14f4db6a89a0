"""What Flower is told of a batch, and what it makes of that. test_service.py looks at it in a browser."""

import base64
import time
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import pytest
from flower import urls

from apitest import tasks
from apitest.service.broker import free_port
from apitest.service.flower import batches, pages
from tests.support.servers import until
from tests.support.stored import PASS, WRONG, line, store


@pytest.fixture
def send():
    """Gives Flower the events of one task, and returns the task as it is shown."""
    at_once = SimpleNamespace(add_callback=lambda call: call())
    events = batches.BatchEvents(tasks.app, at_once, max_tasks_in_memory=10)

    def send(kind, age=0, **fields):
        now = time.time() - age
        common = {"uuid": "1", "hostname": "worker", "timestamp": now, "local_received": now, "clock": 1}
        events.on_event({"type": f"task-{kind}", **common, **fields})
        return batches.shown(events.state.tasks["1"])

    return send


@pytest.mark.parametrize(
    ("stored", "size", "state", "result"),
    [
        ({("pass", None): 2, ("unsupported", None): 1}, 3, "SUCCESS", "2 pass, 1 unsupported"),
        (
            {("crash", None): 1, ("pass", None): 5, ("mismatch", None): 1200},
            1210,
            "FAILURE",
            "1,201 failed: 1,200 mismatch, 1 crash; 5 pass; 4 left for later",
        ),
        ({("pass", "unexplained"): 1, ("pass", None): 1}, 2, "FAILURE", "1 failed: 1 flaky pass; 1 pass"),
        ({("pass", "reference"): 1}, 1, "SUCCESS", "1 flaky pass"),
        ({}, 7, "EMPTY", "no verdict; 7 left for later"),
    ],
)
def test_a_batch_has_the_state_and_the_counts_of_its_verdicts(send, stored, size, state, result):
    assert send("started").state == "STARTED"
    task = send("succeeded", result=repr(tasks.batch_result(stored, size)))
    assert (task.state, task.result) == (state, result)


def test_our_own_exception_is_not_shown_as_a_failed_case(send):
    assert send("failed", exception="KeyError(1)").result.startswith("apitest itself failed")


def test_the_batch_of_a_killed_worker_does_not_run_for_ever(send):
    assert send("started", age=3600).state == "LOST"


def test_each_of_our_edits_fits_the_installed_flower():
    for name, edits in pages.EDITS.items():
        text = (Path(urls.settings["template_path"]) / name).read_text()
        assert {old: text.count(old) for old in edits} == dict.fromkeys(edits, 1)


def test_flower_shows_failures_from_before_its_start_but_only_after_the_login(site, redis):
    port, env = free_port(), {"APITEST_BROKER_URL": redis.url, "APITEST_FLOWER_AUTH": "me:secret"}
    site.start("flower", "--port", port, env=env)
    request = urllib.request.Request(f"http://localhost:{port}/apitest/runs")

    def read():
        try:
            return urllib.request.urlopen(request).read().decode()
        except OSError as error:
            return getattr(error, "code", None)

    assert until(read) == 401
    request.add_header("Authorization", f"Basic {base64.b64encode(b'me:secret').decode()}")
    assert "APITEST_DATABASE_URL" in read()
    store(site.database(), "a+b:c", {line("abs"): PASS, line("exp"): WRONG, line("exp", 2): WRONG})
    assert 'href="http://localhost:8555/runs/a%2Bb%3Ac"' in read() and "2 mismatch, 1 pass" in read()


@pytest.mark.parametrize("address", ["pages.example:8555", "http://", "http://pages.example/?a=1"])
def test_an_address_that_cannot_be_linked_to_is_refused(desk, monkeypatch, address):
    monkeypatch.setenv("APITEST_WEB_URL", address)
    monkeypatch.setattr("apitest.cli.serving._service_settings", tasks.Settings.load)
    assert "APITEST_WEB_URL" in desk("flower", code=2).err
