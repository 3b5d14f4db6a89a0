"""A database that a release wrote opens whole after `apitest migrate`, and its unfinished run can be resumed."""

import base64
import csv
import gzip
import html
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.promises import releases


@pytest.fixture(scope="module")
def upgraded(request, release, tmp_path_factory):
    """Makes a site with the release's database, as a user has it after an upgrade."""
    sites = []

    def make(kind, edit=str):
        folder = tmp_path_factory.mktemp(kind)
        sites.append(releases.restored(release, kind, folder, lambda: request.getfixturevalue("postgres"), edit))
        sites[-1]("migrate", code=0)
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture(scope="module", params=releases.DATABASES)
def stored(request, release, upgraded):
    """A site that the tests only read, and what the release answered there."""
    return upgraded(request.param), json.loads((release / f"{request.param}-answers.json").read_text())


def parsed(command, lines):
    if "json" in command:
        return [json.loads(line) for line in lines]
    if "csv" in command:
        return list(csv.DictReader(lines))
    if "--junit" in command:
        elements = ElementTree.fromstring("\n".join(lines)).iter()
        return [each.attrib | {"tag": each.tag, "text": each.text} for each in elements if each.tag != "property"]
    if command == "runs":
        # The last two words are a local time.
        return [dict.fromkeys(line.split()[:-2]) for line in lines[1:]]
    return lines


def test_every_command_answers_all_that_the_release_did(stored, desk_of):
    site, answers = stored
    apitest, lost = desk_of(site), []
    for command, old in answers.items():
        lines = releases.written(command, apitest(*command.split(), code=old["code"]).out, site.folder)
        lost += releases.losses(parsed(command, old["lines"]), parsed(command, lines), command)
    assert lost == []


def test_the_html_report_holds_every_case_and_group(stored, desk_of):
    site, answers = stored
    desk_of(site)("report", "accuracy", "--html", "report.html")
    page = (site.folder / "report.html").read_text()
    page += "".join(gzip.decompress(base64.b64decode(part)).decode() for part in re.findall(r"H4sI[\w+/=]+", page))
    rows = parsed("jsonl", answers["results accuracy --format jsonl"]["lines"])
    wanted = [json.dumps(row["case"]) for row in rows] + [row["group"] for row in rows if row["group"]]
    page += html.unescape(page)
    assert [text for text in [*wanted, "PlantedKernel<float", "known: planted"] if text not in page] == []


def test_the_failures_of_old_runs_appear_as_bugs(stored, desk_of):
    site, answers = stored
    apitest = desk_of(site)
    rows = parsed("jsonl", answers["results accuracy --format jsonl"]["lines"])
    # Neither a mistyped line nor a case that no device can hold is Paddle's fault.
    faults = [row for row in rows if row["fails"] and row["verdict"] not in ("bad_config", "oom")]
    listed = parsed("jsonl", apitest("bugs", "--run", "accuracy", "--format", "jsonl").out.splitlines())
    lines = {line for bug in listed for line in apitest("bugs", "show", bug["id"], "--lines").out.splitlines()}
    assert len(faults) > 10 and {row["case"] for row in faults} <= lines
    assert {bug["first_build"] for bug in listed} == {rows[0]["build"]}
    with apitest.database.engine.connect() as conn:
        assert conn.exec_driver_sql("SELECT count(*) FROM notices").scalar() == 0, "old runs are no news"


def test_a_measured_peak_is_kept(stored, desk_of):
    site, answers = stored
    large = parsed("jsonl", answers["results before --format jsonl"]["lines"])[-1]
    measured = large["details"]["memory"]
    # No command shows a peak, short of running a large case again.
    with desk_of(site).database.engine.connect() as conn:
        peaks = conn.exec_driver_sql("SELECT api, ratio FROM peaks").all()
    assert peaks == [(large["api"], pytest.approx(measured["peak"] / measured["estimate"]))]


@pytest.mark.parametrize("kind", releases.DATABASES)
def test_an_unfinished_run_is_resumed_where_it_stopped(release, upgraded, desk_of, kind):
    site = upgraded(kind, releases.on_this_build)
    command = "results unfinished --format jsonl"
    apitest = desk_of(site)
    [done] = parsed(command, apitest(*command.split()).out.splitlines())
    site(*releases.command_of(release, "unfinished"), code=0)
    kept, frugal, waiting = parsed(command, apitest(*command.split()).out.splitlines())
    assert kept == done
    assert (frugal["verdict"], frugal["details"]["memory"]["attempt"]) == ("pass", "frugal")
    assert waiting["verdict"] == "pass"


def test_a_stored_case_is_dumped_under_the_same_names(upgraded):
    site = upgraded("sqlite")
    line = (site.folder / "unfinished.txt").read_text().splitlines()[0]
    site("repro", "unfinished", line, "--dump", "dump", "--devices", "cpu", code=0)
    results = {"output 0", "gradient of output 0", "gradient of x", "gradient of y"}
    for name, arrays in {"inputs": {"x", "y"}, "subject": results, "reference": results}.items():
        with np.load(site.folder / "dump" / f"{name}.npz") as archive:
            assert arrays <= set(archive)
            about = json.loads(str(archive["__about__"]))
        tensors = {array: {"dtype": "float32", "strides": [1] if array[-1] == "y" else [3, 1]} for array in arrays}
        assert releases.losses({"format": 1, "case": line, "raised": None, "tensors": tensors}, about) == []
