"""Times the live pages, and what watching them takes from a run.

    python -m benchmarks.pages times HOME                  each page, on a home from benchmarks/big_database.py
    python -m benchmarks.pages watching FILE [CASES] [ROUNDS]   a run of FILE's lines, with and without a watcher

`watching` needs `chromium` on the PATH.
"""

import os
import re
import statistics
import sys
import time
import urllib.request
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil

from apitest.service.broker import free_port
from benchmarks.kit import harmless, installation, repeated, timed
from tests.support.browser import chromium
from tests.support.servers import until

LISTS = ("/", "/devices", "/bugs", "/bugs?page=90", "/bugs?search=values", "/bugs?search=paddle.s*", "/series", "/apis")
LINKS = (r"/runs/[^/]+", r"/runs/.+/groups/\w+", r"/runs/.+/cases/\w+", r"/bugs/\d+", r"/series/.+", r"/apis/.+")


def get(address):
    with urllib.request.urlopen(address) as answer:
        return answer.read().decode()


def serve(site):
    port = free_port()
    server = site.start("web", "--port", port)

    def answers():
        with suppress(OSError):
            return get(f"http://127.0.0.1:{port}/healthcheck")

    until(answers)
    return f"http://127.0.0.1:{port}", psutil.Process(server.pid)


def cpu(*processes):
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def times(home):
    with installation() as site:
        site.env["APITEST_HOME"] = str(Path(home).absolute())
        site.env |= {name: value for name, value in os.environ.items() if name == "APITEST_DATABASE_URL"}
        (address, server), links = serve(site), []

        def measure(path):
            """The first answer, and the one that a watcher gets once all failures are read."""
            figures = []
            while not figures[1:] or figures[-1][2]:
                before, began = cpu(server), time.perf_counter()
                page = get(address + path)
                figures.append((time.perf_counter() - began, cpu(server) - before, 'id="behind"' in page))
            links.extend(re.findall(r'href="(/[^"#]*)"', page))
            walls, spent, _ = zip(*figures, strict=True)
            print(
                f"{path[:56]:<57}first {walls[0]:5.2f} s, slowest of {len(walls):>3} {max(walls):5.2f} s "
                f"(CPU {max(spent):4.2f} s), last {walls[-1]:5.2f} s (CPU {spent[-1]:4.2f} s)",
                flush=True,
            )

        for path in LISTS:
            measure(path)
        for pattern in LINKS:
            for path in [link for link in links if re.fullmatch(pattern, link)][:1]:
                measure(path)


def watching(source, cases=40_000, rounds=3):
    with installation() as site, chromium() as browser:
        lines = repeated(harmless(site, Path(source)), site.folder / "lines.txt", int(cases))
        (address, server), names, page = serve(site), count(), browser.new_page()
        page.goto(address)  # the first page also pays for the browser's start
        browsers = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]

        def run(watched):
            process = site.start("run", lines, "--name", name := f"run-{next(names)}")
            if watched:
                until(lambda: name in get(address) or time.sleep(1))
                page.goto(f"{address}/runs/{name}")
            process.wait()

        seconds = {False: [], True: []}
        for _ in range(int(rounds)):
            for watched, found in seconds.items():
                page.goto("about:blank")
                ended = sum(psutil.Process().cpu_times()[2:4])
                before = cpu(server), cpu(*filter(psutil.Process.is_running, browsers))
                found.append(timed(lambda watched=watched: run(watched)))
                served, shown = cpu(server) - before[0], cpu(*filter(psutil.Process.is_running, browsers)) - before[1]
                ran = sum(psutil.Process().cpu_times()[2:4]) - ended
                print(
                    f"{'watched' if watched else 'alone':<8}{found[-1]:6.1f} s; CPU: the run {ran:.1f} s, "
                    f"the server {served:.2f} s, the browser {shown:.2f} s",
                    flush=True,
                )
        print(f"watched / alone: {statistics.median(seconds[True]) / statistics.median(seconds[False]):.3f}")


if __name__ == "__main__":
    {"times": times, "watching": watching}[sys.argv[1]](*sys.argv[2:])
