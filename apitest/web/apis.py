"""The pages of APIs: which have bugs, and which bugs."""

import re
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import flask

from apitest import catalog
from apitest.bugs import ledger
from apitest.bugs.ledger import BugFilter, BugState
from apitest.bugs.severity import Severity
from apitest.core.errors import UsageError
from apitest.reports.page.views import family_of
from apitest.web.shared import Paging, render, site

pages = flask.Blueprint("apis", __name__)

_NAMESPACES = ("paddle.", "paddle.Tensor.", "paddle._C_ops.")
_NAMESPACE = re.compile(r"^paddle\.(Tensor\.|_C_ops\.)?")


def with_twins(api: str) -> list[str]:
    """A function, its method and its operator, which run the same kernel."""
    return [_NAMESPACE.sub(namespace, api) for namespace in _NAMESPACES]


@dataclass
class _Row:
    bugs: Counter[BugState] = field(default_factory=Counter)
    # Of its bugs that are not fixed.
    worst: Severity = Severity.NONE


@pages.get("/apis")
def index() -> str:
    with site().database.read() as conn:
        bugs, _ = ledger.search(conn)
    rows = {api: _Row() for api in catalog.entries() if " " not in api}
    for bug in bugs:
        for api in bug.apis:
            row = rows.get(api) or rows.setdefault(api, _Row())
            row.bugs[bug.state] += 1
            row.worst = row.worst if bug.state == BugState.FIXED else min(row.worst, bug.severity)
    text = _NAMESPACE.sub("", flask.request.args.get("search", "").strip()).lower()
    pattern = f"*{text}" if "*" in text else f"*{text}*"
    names = [api for api in rows if fnmatchcase(api.lower(), pattern)]
    names.sort(key=lambda api: (rows[api].worst, -rows[api].bugs.total(), api))
    paging = Paging(100)
    return render("apis.html", rows=[(api, family_of(api), rows[api]) for api in paging.cut(names)], paging=paging)


@pages.get("/apis/<name>")
def api(name: str) -> str:
    paging, bugs = Paging(), list[ledger.Bug]()
    if re.fullmatch(r"[\w.]+", name):
        with site().database.read() as conn:
            bugs, paging.total = ledger.search(conn, BugFilter(apis=with_twins(name)), paging.size, paging.offset)
    if not (paging.total or catalog.lookup(name)):
        raise UsageError(f"the API {name[:120]!r} is not in the catalog, and no bug names it")
    return render("api.html", name=name, family=family_of(name), bugs=bugs, paging=paging)
