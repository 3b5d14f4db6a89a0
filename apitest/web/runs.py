"""The pages of runs, of their groups and cases, and of the devices that they run on."""

from collections import Counter, defaultdict

import flask
import sqlalchemy as sa

from apitest.bugs import ledger
from apitest.core.errors import UsageError
from apitest.reports import devices as device_report
from apitest.reports.listing import counted
from apitest.reports.page.views import Conclusion, Kind, RunView
from apitest.reports.status import Status
from apitest.runs.gates.gate import Gate, Review
from apitest.runs.state import RunState
from apitest.scheduling import upkeep
from apitest.store import bugs, leases, results, runs, watching
from apitest.web.shared import Paging, render, site

pages = flask.Blueprint("runs", __name__)

_OPEN_RUNS_SHOWN = 50


@pages.get("/")
def index() -> str:
    paging = Paging(25)
    with site().database.read() as conn:
        going = runs.open_runs(conn)
        statuses = [Status.read(conn, site().settings, run.name) for run in going[:_OPEN_RUNS_SHOWN]]
        names, paging.total = watching.ended_runs(conn, paging.size, paging.offset)
        ended = [RunState.read(conn, name) for name in names]
    return render("runs.html", statuses=statuses, more=going[_OPEN_RUNS_SHOWN:], ended=ended, paging=paging)


@pages.get("/runs/<name>")
def run(name: str) -> str:
    paging = Paging()
    with site().database.read() as conn:
        status = Status.read(conn, site().settings, name)
        view = RunView(status.state, status.passed_over)
        failures = site().failures(view.run.id)
        with failures.lock:
            behind = failures.catch_up(conn, view.run)
            groups = [view.group(group, Kind.AGAINST) for group in paging.cut(failures.ranked)]
        bug_of = bugs.bugs_of_groups(conn, [group["id"] for group in groups])
        news = news_by_run(conn, [view.run.id])[name]
    conclusion, notes = _conclusion(view)
    shown = {"groups": groups, "bug_of": bug_of, "behind": behind, "paging": paging, "news": news}
    busy = Counter(batch.device_id for batch in status.running)
    return render("run.html", view=view, status=status, busy=busy, conclusion=conclusion, notes=notes, **shown)


def news_by_run(conn: sa.Connection, run_ids: list[int]) -> dict[str | None, dict[str, list[int]]]:
    """The numbers of the new, fixed and returned bugs, by the name of their run."""
    news: defaultdict[str | None, dict[str, list[int]]] = defaultdict(dict)
    for event in ledger.news(conn, run_ids):
        news[event.run].setdefault(event.kind, []).append(event.bug_id)
    return news


def _conclusion(view: RunView) -> tuple[Conclusion, list[str]]:
    """Never green for a run that is not over, or whose result its baseline decides."""
    run, tally, gate = view.run, view.state.tally, view.run.gate or {}
    failed = f"{counted(tally.failing, 'case')} failed"
    kind = Kind.AGAINST if tally.failing else Kind.UNCHECKED
    notes = []
    # A baseline is as large as a run, and its file may be on another machine.
    if held := run.series or gate.keys() - {"min_checked"}:
        standard = f"the series {run.series}" if run.series else "a baseline, known failures or accepted bugs"
        notes.append(
            f"This run is held to {standard}, which may excuse a failure, or count a case that is no longer "
            f"checked. This page shows every failure. `apitest report {run.name}` gives the run's result."
        )
    if not view.state.ended:
        return Conclusion(f"Not finished: {failed} so far.", kind), notes
    if shortfall := Review(view.state, Gate(gate.get("min_checked", Gate.min_checked))).shortfall:
        return Conclusion(view.words.hidden(f"{failed}, and {shortfall}."), kind), notes
    if tally.failing or held:
        return Conclusion(f"{failed}.", kind), notes
    return view.all_clear("Nothing failed."), notes


@pages.get("/runs/<name>/groups/<group_id>")
def group(name: str, group_id: str) -> str:
    paging = Paging()
    with site().database.read() as conn:
        view = RunView(RunState.read(conn, name))
        failures = site().failures(view.run.id)
        with failures.lock:
            behind = failures.catch_up(conn, view.run)
            found = [view.group(each, Kind.AGAINST) for each in failures.ranked if each.id == group_id]
            positions = paging.cut(sorted(failures.positions.get(group_id, [])))
        if not (found or behind):
            raise UsageError(f"the run {name} has no failing group {group_id[:40]!r}")
        cases = [view.case(result) for result in results.at(conn, view.run, positions)] if positions else []
        bug_of = bugs.bugs_of_groups(conn, [group_id])
    shown = {"groups": found, "bug_of": bug_of, "behind": behind, "paging": paging}
    return render("group.html", view=view, group_id=group_id, cases=cases, **shown)


@pages.get("/runs/<name>/cases/<case_id>")
def case(name: str, case_id: str) -> str:
    with site().database.read() as conn:
        view = RunView(RunState.read(conn, name))
        position = runs.positions_of(conn, view.run.id, [case_id]).get(case_id)
        if position is None or not (found := results.at(conn, view.run, [position])):
            raise UsageError(f"the run {name} has no finished case with the id {case_id[:40]!r}")
    return render("case.html", view=view, case=view.case(found[0]), group_id=found[0].fails and found[0].group)


@pages.get("/devices")
def devices() -> str:
    settings = site().settings
    with site().database.read() as conn:
        rows = device_report.read(conn, settings)
        going = {run.id: run for run in runs.open_runs(conn)}
        work: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for held in leases.read_holdings(conn):
            if held.leads and held.at_work and held.run_id in going:
                work[held.device_id][going[held.run_id].name] += 1
        first = list(going.values())[:_OPEN_RUNS_SHOWN]
        waits = [(run.name, wait.why) for run in first for wait in upkeep.why_waiting(conn, settings, run)]
    return render("devices.html", rows=rows, work=work, waits=waits)
