"""The pages of series: what each night brought."""

import flask

from apitest.bugs import ledger
from apitest.bugs.ledger import BugFilter, BugState
from apitest.runs.state import RunState
from apitest.store import runs, series
from apitest.web.runs import news_by_run
from apitest.web.shared import Paging, render, site

pages = flask.Blueprint("series", __name__)

_BUGS_SHOWN = 20


@pages.get("/series")
def index() -> str:
    paging = Paging()
    with site().database.read() as conn:
        listed = paging.cut(series.listed(conn))
        latest = {
            each.name: RunState.read(conn, run.name) for each in listed for run in runs.of_series(conn, each.name, 1)
        }
    return render("all_series.html", listed=listed, latest=latest, paging=paging)


@pages.get("/series/<name>")
def one(name: str) -> str:
    with site().database.read() as conn:
        found = series.named(conn, name)
        paging = Paging(25, found.runs)
        states = [RunState.read(conn, run.name) for run in runs.of_series(conn, name, paging.size, paging.offset)]
        news = news_by_run(conn, [state.run.id for state in states])
        bugs, total = ledger.search(conn, BugFilter(states=[BugState.OPEN], series=name), _BUGS_SHOWN)
    return render("series.html", series=found, states=states, news=news, bugs=bugs, total=total, paging=paging)
