"""The live pages, in a browser, while the real service works."""

import re
import urllib.request
from contextlib import suppress

from playwright.sync_api import expect

from tests.support.browser import assert_readable_on_a_phone, chromium, copied
from tests.support.plugins.fault_kinds import Fault, sound_lines
from tests.support.servers import until


def answers(address):
    with suppress(OSError):
        return urllib.request.urlopen(f"{address}/healthcheck").status == 200


def test_the_pages_follow_a_run_past_a_drained_device(site):
    def enqueue(name, lines):
        site("enqueue", site.write(lines), "--name", name, "--plugin", "faults", code=0)

    enqueue("nightly", [Fault.WRONG.line(), *sound_lines(3), Fault.GATED.line()])
    up = site.start("up", "--slots", "1", "--devices", "cpu")
    address = until(lambda: re.search(r"Runs, devices and bugs: (\S+)", up.log.read_text()))[1]
    until(lambda: answers(address))
    with chromium() as browser:
        faults = []
        browser.on("weberror", lambda error: faults.append(error.error))
        run, home, devices = (browser.new_page() for _ in range(3))
        for page, path in ((run, "/runs/nightly"), (home, "/"), (devices, "/devices")):
            page.goto(address + path)

        # No page is loaded again from here on.
        expect(run.locator(".finished")).to_have_text("4 of 5 cases")
        expect(run.locator("#conclusion")).to_have_text("Not finished: 1 case failed so far.")
        expect(run.locator(".left")).to_contain_text("Time left:")
        expect(run.locator(".running")).to_contain_text("1 batch")
        expect(devices.locator(".work")).to_have_text("nightly: 1 batch")
        run.click(".group summary")
        run.locator(".group .copy").first.click()
        assert copied(run) == f"apitest run '{Fault.WRONG.line()}' --plugin faults --devices cpu"

        site("devices", "drain", "cpu", code=0)
        enqueue("later", sound_lines(2))
        (site.folder / "gate-open").touch()
        expect(run.locator("#conclusion")).to_have_text("1 case failed.")
        expect(run.locator(".group[open] .copy").first).to_be_focused()
        expect(home.locator("#ended tbody td")).to_contain_text(["nightly", "complete", "5", "1"])
        expect(home.locator("#open .item a")).to_have_text(["later"])
        expect(home.locator("#open .waiting")).to_have_text(re.compile(r"Waiting: cpu\..*: drained"))
        expect(devices.locator(".state")).to_have_text("drained")
        expect(devices.locator("#waits")).to_contain_text(re.compile(r"later: cpu\..*drained"))
        for page in (run, home, devices):
            assert_readable_on_a_phone(page)

        site("devices", "enable", "cpu", code=0)
        expect(home.locator("#ended tbody a")).to_have_text(["later", "nightly"])
        run.locator("#groups").get_by_role("link", name="#1", exact=True).click()
        expect(run.locator("h1")).to_contain_text("paddle.tan")
        up.terminate()
        expect(home.locator("#stale")).to_contain_text("may be out of date")
        assert faults == []
