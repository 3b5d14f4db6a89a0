"""Times the triage commands and the HTML page on a stored run of made-up verdicts, of which one in 20 fails.

Usage: python -m benchmarks.triage [CASES]. It needs `chromium` on the PATH.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from apitest import catalog
from apitest.cases.printing import text_id
from apitest.cases.sources import api_of
from apitest.core.settings import Settings
from apitest.runs.producer import Item
from apitest.scheduling.estimates import Estimate
from apitest.store.database import Database
from tests.support.stored import NO_KERNEL, PASS, WRONG, store

COMMANDS = [
    "status run",
    "report run",
    "report run --save-baseline baseline.txt",
    "report run --baseline baseline.txt",
    "report run --junit junit.xml",
    "report run --html report.html",
]


def outcomes(count):
    draw, apis = random.Random(0), sorted(api for api in catalog.entries() if " " not in api)
    for number in range(count):
        shape = [number % 1000, number // 1000, draw.randint(1, 512)]
        line = f'{draw.choice(apis)}(Tensor({shape},"float32"), Tensor({shape[1:]},"float32"), axis=-1, )'
        kind = draw.randrange(20)
        if kind == 0:
            yield line, replace(WRONG, message=f"{WRONG.message}\nworst at {shape}: subject {draw.random()}")
        elif kind == 1:
            disputed = {"error": 10 ** draw.uniform(-8, -6), "allowance": 10 ** draw.uniform(-6, -4)}
            yield line, replace(PASS, details=disputed)
        else:
            yield line, NO_KERNEL if kind == 2 else PASS


def time_commands(folder):
    for command in COMMANDS:
        began = time.monotonic()
        arguments = [sys.executable, "-m", "apitest", *command.split()]
        child = subprocess.Popen(
            arguments, cwd=folder, env=os.environ | {"APITEST_HOME": "."}, stdout=subprocess.DEVNULL
        )
        _, status, used = os.wait4(child.pid, 0)
        assert status == 0, command
        cpu, wall = used.ru_utime + used.ru_stime, time.monotonic() - began
        print(f"{command:<42}{cpu:6.1f} s of CPU {wall:6.1f} s", flush=True)


def time_page(path):
    print(f"the page has {path.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        meter = page.context.new_cdp_session(page)
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})
        spent = 0.0

        def lap(what):
            nonlocal spent
            page.evaluate("0")  # the metrics leave out a task that is still running
            metrics = {each["name"]: each["value"] for each in meter.send("Performance.getMetrics")["metrics"]}
            print(f"{what:<42}{metrics['TaskDuration'] - spent:6.2f} s of the page's CPU", flush=True)
            spent = metrics["TaskDuration"]

        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        lap("opening it, with every case unpacked")
        page.click("#verdicts [name=mismatch]")
        lap("a filter")
        page.fill("#search", "conv2d")
        page.wait_for_url("**/*conv2d*")
        lap("a search")


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        judged = dict(outcomes(count))
        cases = (Item(text_id(line), api_of(line), line, None, Estimate(0)) for line in judged)
        store(Database.open(Settings(home=folder)), "run", judged, cases)
        time_commands(folder)
        time_page(Path(folder, "report.html"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
