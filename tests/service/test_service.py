"""The service, on real Postgres and Redis, while its parts are killed."""

import json
import re
import shutil
import signal
import urllib.parse
import urllib.request
from contextlib import suppress

import psutil
import pytest
import redis
from playwright.sync_api import expect, sync_playwright

from apitest.service.broker import free_port
from tests.support.plugins.fault_kinds import Fault, sound_lines
from tests.support.servers import until

QUICK_LEASES = {"APITEST_LEASE_SECONDS": "4"}
LINES = [*sound_lines(40), Fault.SEGFAULT.line(), Fault.GATED.line(), Fault.WRONG.line(), *sound_lines(80)[40:]]
EXPECTED = dict.fromkeys(LINES, "pass") | {Fault.WRONG.line(): "mismatch", Fault.SEGFAULT.line(): "crash"}


def at_gate(site):
    """The executor that next reaches the gated case."""
    (mark,) = until(lambda: list(site.folder.glob("at-gate-*")), what=f"the gate\n{site.logs()}")
    mark.unlink()
    return psutil.Process(int(mark.name.rpartition("-")[2]))


def answers(address):
    with suppress(OSError):
        return urllib.request.urlopen(f"{address}/healthcheck").status == 200


def worker_of(executor, workers):
    (worker,) = (worker for worker in workers if worker.pid == executor.parent().ppid())
    return worker


def test_each_case_gets_one_right_verdict_whatever_is_killed(fleet, redis):
    fleet.env |= QUICK_LEASES
    controller, *workers = fleet.serve(workers=2, slots=1)
    fleet("enqueue", fleet.write(LINES), "--name", "r", "--plugin", "faults", code=0)

    at_gate(fleet).kill()

    executor = at_gate(fleet)
    killed = worker_of(executor, workers)
    family = psutil.Process(killed.pid).children(recursive=True)
    controller.kill()
    killed.kill()
    redis.client.flushall()
    until(lambda: not set(family) & set(fleet.processes()), 10, "the end of the killed worker's processes")
    fleet.start("controller")

    # A worker that is asked to stop hands its batch back, and leaves no lease to expire.
    stopped = worker_of(at_gate(fleet), workers)
    stopped.terminate()
    assert stopped.wait(30) == 0
    assert fleet.status("r")["running"] == []

    (fleet.folder / "gate-open").touch()
    last = fleet.start("worker", "--slots", "2", "--exit-when-idle")
    fleet("wait", "r", code=1)
    assert {line: result["verdict"] for line, result in fleet.results("r").items()} == EXPECTED
    assert last.poll() in (None, 0)


def test_cancel_stops_a_running_case_and_the_controller_reports(fleet):
    port = free_port()
    controller = fleet.start("controller", "--metrics", port, env={"APITEST_LOG_FORMAT": "json"})
    fleet.start("worker", "--slots", "1")
    fleet("enqueue", fleet.write(LINES), "--name", "r", "--plugin", "faults", code=0)
    executor = at_gate(fleet)
    until(lambda: fleet.status("r")["finished"] >= 41)
    metrics = urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
    assert 'apitest_cases{pool="default",verdict="crash"} 1.0' in metrics
    for name in ("leased_bytes", "free_bytes"):
        assert float(re.search(rf"^apitest_{name}{{.*}} (.*)", metrics, re.MULTILINE)[1]) >= 2**29
    assert "apitest_queue_depth" in metrics and "apitest_executor_restarts" in metrics
    assert json.loads(controller.log.read_text().splitlines()[0])["level"] == "info"

    assert "cancel" in fleet("delete", "r", code=2).stderr
    fleet("cancel", "r", code=0)
    until(lambda: not executor.is_running() and not fleet.status("r")["running"])
    assert fleet.status("r")["state"] == "cancelled"
    assert Fault.GATED.line() not in fleet.results("r")


def flower_tells_the_truth(page, pages):
    """From its first page, after the run `early` passed and one of the seven cases of `nightly` failed."""
    run = page.get_by_role("region", name="Runs").get_by_role("row").nth(1)
    expect(run.get_by_role("cell")).to_have_text(
        ["nightly", "1", "7 of 7", "6 pass, 1 mismatch", "complete", ""], timeout=20_000
    )
    expect(run.get_by_role("link")).to_have_attribute("href", f"{pages}/runs/nightly")
    expect(page.get_by_role("link", name="Bugs")).to_have_attribute("href", f"{pages}/bugs")
    expect(page.get_by_text("Failed", exact=True).filter(visible=True)).to_have_count(0)

    page.get_by_role("link", name="Tasks", exact=True).click()
    expect(page.get_by_text("apitest.tick")).to_have_count(0)
    expect(page.locator("th[aria-sort=descending]").first).to_have_text("Received")
    page.get_by_role("button", name="With failures").click()
    batch = page.locator("#tasks-table tbody tr")
    expect(batch).to_have_text([re.compile("nightly: 7 casesFAILURE1 failed: 1 mismatch; 6 pass")])
    batch.get_by_role("link", name="nightly: 7 cases").click()
    expect(page.get_by_role("region", name="Task details")).to_contain_text("1 failed: 1 mismatch; 6 pass")
    expect(page.get_by_role("link", name="nightly: 7 cases")).to_have_attribute("href", f"{pages}/runs/nightly")

    worker = page.get_by_role("link", name=re.compile(r"default\.cpu\.")).get_attribute("href")
    until(lambda: page.goto(urllib.parse.urljoin(page.url, worker)).ok)
    expect(page.get_by_role("tab", name="Queues")).to_be_visible()
    expect(page.get_by_role("tab", name="Limits")).to_have_count(0)
    expect(page.locator("main button")).to_have_count(0)


def test_up_takes_earlier_work_shows_it_in_flower_and_stops_whole(site):
    site("enqueue", site.write(sound_lines(5)), "--name", "early", code=0)
    up = site.start("up", "--slots", "1", env={"APITEST_WEB_URL": "https://pages.example/apitest/"})
    site("wait", "early", code=0)
    assert "already runs" in site("up", code=2).stderr

    address = re.search(r"Flower: (\S+)", up.log.read_text())[1]
    sockets = [
        link for process in psutil.Process(up.pid).children(recursive=True) for link in process.net_connections()
    ]
    assert {link.laddr.ip for link in sockets if link.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    with pytest.raises(redis.AuthenticationError):
        redis.Redis.from_url(re.sub(r"//.*@", "//", site.settings.broker())).ping()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium").new_page()
        until(lambda: answers(address))
        page.goto(address)
        lines = site.write([*sound_lines(6), Fault.WRONG.line()])
        site("enqueue", lines, "--name", "nightly", "--plugin", "faults", "--wait", code=1)
        page.reload()
        expect(page.get_by_role("link", name=re.compile(r"Worker default\.cpu\..+@\d+"))).to_be_visible(timeout=20_000)
        flower_tells_the_truth(page, "https://pages.example/apitest")
        until(lambda: page.goto(f"{address}/broker") and page.get_by_role("cell", name="default.cpu.").count())

    up.send_signal(signal.SIGINT)
    assert up.wait(60) == 0
    assert site.processes() == [] and not site.settings.broker_file.exists()
