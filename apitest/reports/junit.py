"""A run as JUnit XML: a test case for each case, which fails only if it counts against the gate."""

import re
import shutil
import tempfile
from collections import Counter
from html import escape
from pathlib import Path

from apitest.cases.sources import passed_over_note
from apitest.core import files
from apitest.core.logs import printable, safe
from apitest.core.results import Result
from apitest.core.verdicts import PASSING
from apitest.runs.gates.gate import Review, Ruling
from apitest.store import results
from apitest.store.database import Database

_NOT_XML = re.compile("[\ufffe\uffff]")


def write(path: Path, database: Database, review: Review) -> None:
    run, kinds, seconds = review.state.run, Counter[str](), 0.0
    # The totals come first, and a run may gain verdicts while it is read.
    with files.replacing(path) as stream, tempfile.TemporaryFile("w+", encoding="utf-8") as body:
        for result in results.read(database, run):
            kind, inner = _outcome(result, review.gate.rule(result))
            kinds[kind] += 1
            seconds += result.seconds
            names = f'classname="{_text(result.api)}" name="{_text(result.case)}"'
            body.write(f'<testcase {names} time="{result.seconds:.3f}">{inner}</testcase>\n')
        shortfall = review.shortfall or "cases were taken back by a retest" * (kinds.total() < run.cases)
        if review.passed_over:
            kinds["skipped"] += 1
            skipped = f'<skipped message="{_text(passed_over_note(review.passed_over, None))}"/>'
            body.write(f'<testcase classname="apitest" name="every file of its folders is read">{skipped}</testcase>\n')
        if shortfall:
            # Or a CI server that reads only this file would show green for a run that checked nothing.
            kinds["error"] += 1
            error = f'<error message="{_text(shortfall)}"/>'
            body.write(f'<testcase classname="apitest" name="the run is complete and checked">{error}</testcase>\n')
        totals = f'tests="{kinds.total()}" failures="{kinds["failure"]}" errors="{kinds["error"]}" time="{seconds:.3f}"'
        stream.write(
            f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="apitest" {totals}>\n'
            f'<testsuite name="{_text(run.name)}" {totals} skipped="{kinds["skipped"]}">\n'
            f'<properties><property name="build" value="{_text(safe(run.build or ""))}"/></properties>\n'
        )
        body.seek(0)
        shutil.copyfileobj(body, stream)
        stream.write("</testsuite>\n</testsuites>\n")


def _outcome(result: Result, ruling: Ruling | None) -> tuple[str, str]:
    if ruling is None and result.verdict in PASSING:
        return "", ""
    headline = result.message.partition("\n")[0] + (f" ({ruling.why})" if ruling and ruling.why else "")
    message = _text(f"{result.verdict}, group {result.group}: {headline}")
    if not (ruling and ruling.counts):
        return "skipped", f'<skipped message="{message}"/>'
    facts = _text(f"{result.message}\n\ncase {result.id}, in {result.stage}, on {result.device}")
    output = f"<system-out>{_text(result.output)}</system-out>" if result.output else ""
    return "failure", f'<failure type="{result.verdict}" message="{message}">{facts}</failure>{output}'


def _text(text: str) -> str:
    if not text.isprintable():
        text = _NOT_XML.sub("\ufffd", printable(text))
    return escape(text)
