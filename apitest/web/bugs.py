"""The list of bugs, each bug's page, and the forms that change it."""

import re
from collections.abc import Mapping

import flask
from flask import request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from apitest.bugs import editing, ledger
from apitest.bugs.ledger import BugFilter, BugState
from apitest.bugs.severity import Severity
from apitest.core.errors import UsageError
from apitest.reports.page.commands import Commands
from apitest.reports.page.words import Words, without_secrets
from apitest.store.database import Unavailable
from apitest.web.apis import with_twins
from apitest.web.shared import Paging, render, site

pages = flask.Blueprint("bugs", __name__)


@pages.get("/bugs")
def index() -> ResponseReturnValue:
    if named := re.fullmatch(r"\s*(?:#(\d+)|([0-9a-f]{10}))\s*", request.args.get("search", "")):
        return flask.redirect(flask.url_for(".bug", name=named[1] or named[2]))
    paging = Paging()
    with site().database.read() as conn:
        found, paging.total = ledger.search(conn, _filter(request.args), paging.size, paging.offset)
        return render("bugs.html", bugs=found, counts=ledger.counts(conn), paging=paging)


def _filter(given: Mapping[str, str]) -> BugFilter:
    words = given.get("search", "").split()
    names = [word for word in words if re.fullmatch(r"paddle\.[\w.*?]+|[\w.]*[*?][\w.*?]*", word)]
    try:
        return BugFilter(
            states=[BugState.named(given["state"])] if given.get("state") else (),
            severities=[Severity.named(given["severity"])] if given.get("severity") else (),
            owner=given.get("owner", "").strip() or None,
            apis=[pattern for name in names for pattern in (*with_twins(name), f"*.{name}")],
            text=" ".join(word for word in words if word not in names),
            series=given.get("series") or None,
        )
    except UsageError as error:
        raise BadRequest(str(error)) from None


@pages.get("/bugs/<name>")
def bug(name: str, problem: str = "", typed: Mapping[str, str] = {}) -> ResponseReturnValue:
    with site().database.read() as conn:
        detail = ledger.detail(conn, name)
    if name != str(detail.bug.id) and not problem:
        return flask.redirect(flask.url_for(".bug", name=detail.bug.id))
    paging, groups = Paging(), []
    for group in paging.cut(detail.groups):
        words, commands = Words(group.options), Commands(group.options, group.device_kind)
        said = {"title": words.message(group.title), "message": words.message(group.message)}
        groups.append(vars(group) | said | {"commands": commands.of(group.line, True), "caveats": commands.caveats})
    seen = editing.shown(detail.bug)
    form = {"seen": seen, "values": seen | dict(typed), "problem": problem}
    return render("bug.html", detail=detail, bug=detail.bug, groups=groups, paging=paging, **form)


@pages.post("/bugs/<name>")
def change(name: str) -> ResponseReturnValue:
    form, who = request.form, (site().settings.web_auth or "the web pages").partition(":")[0]
    typed = {field: form[field] for field in editing.FIELDS if form.get(field) not in (None, form.get(f"seen_{field}"))}
    try:
        with site().database.write() as conn:
            if "merge" in form:
                changed = editing.merge(conn, name, form["merge"], who)
            elif "unmerge" in form:
                changed = editing.unmerge(conn, form["unmerge"], who)
            else:
                now = editing.shown(ledger.Bug.of(ledger.live_row_of(conn, name)))
                seen = {field: form[f"seen_{field}"] for field in typed if f"seen_{field}" in form}
                # The form showed a link without its token.
                seen = {
                    field: now[field] if text == without_secrets(now[field]) else text for field, text in seen.items()
                }
                changed = editing.set_fields(conn, name, typed, who, seen)
    except Unavailable:
        raise
    except UsageError as error:
        # What was typed stays in the form.
        return flask.make_response(bug(name, str(error), typed), 409 if isinstance(error, editing.Conflict) else 400)
    return flask.redirect(flask.url_for(".bug", name=changed.id), 303)
