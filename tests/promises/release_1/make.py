"""Writes this folder's fixtures with the code that is checked out. Those of release 1 are from commit 52b6684.

Never run it again for a release that is out. For a new one, copy the folder to `release_N`, add what is new to its
lines and commands, and run `python -m tests.promises.release_N.make`. The tests find the folder by its name.
"""

import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.promises import releases
from tests.support.servers import Postgres, program, until
from tests.support.site import Site

HERE = Path(__file__).parent
RUNS = {
    "accuracy": "accuracy.txt --plugin planted --plugin whole_kit --timeout 3 --slots 2",
    "stability": "stability.txt --plugin planted --check stability --atol 0.01 --slots 1",
    "unfinished": "unfinished.txt --plugin hungry --subject torch --slots 1",
}
QUESTIONS = [
    "runs",
    "status accuracy --json",
    "status unfinished --json",
    "results accuracy --format jsonl",
    "results accuracy --format csv --verdict crash,mismatch,unsupported --api paddle.[cdnw]*",
    "results accuracy --format lines --flaky",
    "results accuracy --format jsonl --groups",
    "results accuracy --format jsonl --history",
    "results stability --format jsonl",
    "results stability --format csv --groups",
    "results before --format jsonl",
    "results unfinished --format jsonl",
    "report accuracy --junit written.xml",
    "report unfinished --junit written.xml",
    "report accuracy --save-baseline written.baseline",
    "diff before accuracy --format jsonl",
    "diff accuracy before --format jsonl",
    "wait before",
    "wait accuracy",
    "wait accuracy --no-gate",
    "wait unfinished",
]


def new_site(work, name, database_url=None):
    shutil.copytree(HERE, work / name)
    site = Site(work / name, database_url)
    site.env["APITEST_HOST_NAME"] = "old-host"
    return site


def run(site, name, *more, code):
    site("run", *RUNS[name].split(), "--name", name, "--devices", "cpu", *more, code=code)


def make_gates(site):
    for name in releases.FRESH_RUNS:
        run(site, name, code=1)
        site("report", name, "--save-baseline", HERE / f"{name}.baseline", code=0)
        (HERE / f"{name}.jsonl").write_text(scrubbed(site("results", name, "--format", "jsonl").stdout, site))
        failing = site.results(name, "--failing").values()
        for field in ("group", "id", "case"):
            entries = {row[field] for row in failing if field != "case" or row["verdict"] != "bad_config"}
            # A line that does not parse can be named only by an id.
            entries |= {row["id"] for row in failing if field == "case" and row["verdict"] == "bad_config"}
            (HERE / f"{name}-by-{field}.known").write_text("".join(f"{each}  # planted\n" for each in sorted(entries)))


def make_recording(site):
    shutil.rmtree(HERE / "recording", ignore_errors=True)
    options = ["--check", "smoke", "--record", HERE / "recording", "--plugin", "exact_sinh", "--devices", "cpu"]
    site("run", "recorded.txt", *options, code=0)


def fill_database(site):
    (site.folder / "mended").touch()
    # The second is large enough for its peak to be stored.
    lines = ['paddle.cos(Tensor([7, 3],"float32"), )', 'paddle.abs(Tensor([5001, 5003],"float32"), )']
    site.run(lines, "--plugin", "planted", "--devices", "cpu", name="before", code=0)
    (site.folder / "mended").unlink()

    run(site, "accuracy", "--baseline", "before", "--known", "accuracy-by-group.known", "--min-checked", 0.25, code=0)
    site("retest", "accuracy", "--api", "paddle.cos,paddle.dies_elsewhere", "--repeat", 2, code=0)
    run(site, "stability", code=1)

    tries = site.write([], "tries")
    _, *options = RUNS["unfinished"].split()
    first_two = site.write((HERE / "unfinished.txt").read_text().splitlines()[:2])
    process = site.start("run", first_two, *options, "--name", "unfinished", "--devices", "cpu")
    until(lambda: tries.read_text() == "xxx", what="the frugal attempt")
    process.send_signal(signal.SIGINT)
    assert process.wait() == 3
    # The last line gets an ordinary batch, which no worker takes.
    site("enqueue", *RUNS["unfinished"].removesuffix("--slots 1").split(), "--name", "unfinished", code=0)
    site("cancel", "unfinished", code=0)


def dump(site):
    if url := site.env.get("APITEST_DATABASE_URL"):
        text = subprocess.check_output([program("pg_dump"), "--inserts", "--no-owner", url], text=True)
        return re.sub(r"^(--\n-- .*\n--\n|-- Dumped .*\n|\\(un)?restrict .*\n)\n*", "", text, flags=re.MULTILINE)
    with closing(sqlite3.connect(site.folder / "home" / "apitest.db")) as conn:
        return "".join(f"{statement}\n" for statement in conn.iterdump())


def scrubbed(text, site):
    """Makes this machine's paths relative. Crash traces and the stored gate hold them."""
    packages = [folder for folder in sys.path if folder.endswith("site-packages")]
    for folder in (site.folder, *packages, sys.base_prefix, releases.ROOT):
        text = text.replace(f"{folder}/", "")
    return text


def make_database(work, kind, postgres):
    site = new_site(work, kind, postgres.new_database("template0") if kind == "postgres" else None)
    fill_database(site)
    (HERE / f"{kind}.sql").write_text(scrubbed(dump(site), site))
    site.close()

    # The answers come from the dump, so that they are scrubbed in the same way.
    site = releases.restored(HERE, kind, work / f"{kind}-restored", lambda: postgres)
    answers = {}
    for question in QUESTIONS:
        done = site(*question.split())
        assert done.returncode != 2, done.stderr
        answers[question] = {"code": done.returncode, "lines": releases.written(question, done.stdout, site.folder)}
    write_json(f"{kind}-answers.json", answers)


def write_json(name, value):
    (HERE / name).write_text(json.dumps(value, indent=1) + "\n")


def main():
    write_json("runs.json", RUNS)
    (HERE / "surface.json").write_text(releases.surface())
    postgres = Postgres()
    try:
        with tempfile.TemporaryDirectory() as folder:
            site = new_site(Path(folder), "files")
            make_gates(site)
            make_recording(site)
            for kind in releases.DATABASES:
                make_database(Path(folder), kind, postgres)
    finally:
        postgres.close()


if __name__ == "__main__":
    main()
