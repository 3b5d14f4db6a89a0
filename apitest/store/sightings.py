"""Carries a run's verdicts over to the cases and builds of bugs, inside the database."""

from collections.abc import Collection

import sqlalchemy as sa

from apitest.core.verdicts import PASSING, Verdict
from apitest.store.bug_schema import bug_builds, bug_cases, bug_groups
from apitest.store.runs import Run
from apitest.store.schema import cases, verdicts
from apitest.store.sql import upsert

_SAME_CASE = sa.and_(cases.c.run_id == verdicts.c.run_id, cases.c.position == verdicts.c.position)


def _scope(settings: str, series: str | None) -> str:
    return f"{settings} {series or ''}"


def add_failures(conn: sa.Connection, run: Run, settings: str) -> None:
    """Of the groups that bugs have. A verdict changes nothing if its case has been judged again since."""
    flaky_on = sa.case((verdicts.c.flaky.is_not(None), run.build or ""))
    scope = sa.literal(_scope(settings, run.series))
    facts = (verdicts.c.group_id, scope, cases.c.id, cases.c.line, sa.true(), flaky_on)
    shown = sa.select(*facts, verdicts.c.finished_at).join_from(verdicts, cases, _SAME_CASE)
    shown = shown.where(verdicts.c.run_id == run.id, sa.exists().where(bug_groups.c.id == verdicts.c.group_id))
    statement = upsert(conn, bug_cases).from_select(list(bug_cases.c), shown)
    conn.execute(
        statement.on_conflict_do_update(
            index_elements=list(bug_cases.primary_key),
            set_={name: statement.excluded[name] for name in ("failing", "flaky_on", "judged_at")},
            where=statement.excluded.judged_at >= bug_cases.c.judged_at,
        )
    )


def add_passes(conn: sa.Connection, run: Run, settings: str) -> set[str]:
    """Returns the groups with a case that failed, and has now passed."""
    # To refuse an invalid call mends a crash on it. A call whose result was judged is no invalid one.
    mended_by_refusal = sa.exists().where(
        bug_groups.c.id == bug_cases.c.group_id, bug_groups.c.verdict.not_in([Verdict.MISMATCH, Verdict.ERROR])
    )
    refused = sa.and_(verdicts.c.verdict == Verdict.INVALID, mended_by_refusal.correlate(bug_cases))
    passed_at = (
        sa.select(verdicts.c.finished_at)
        .join_from(cases, verdicts, _SAME_CASE)
        .where(cases.c.id == bug_cases.c.case_id, cases.c.run_id == run.id, ~verdicts.c.fails)
        .where(verdicts.c.verdict.in_(sorted(PASSING)) | refused)
        .correlate(bug_cases)
        .scalar_subquery()
    )
    # One series does not speak for another, which may follow another branch. A run outside them speaks for all.
    scopes = [_scope(settings, run.series), _scope(settings, None)]
    ours = bug_cases.c.scope.in_(scopes) if run.series else bug_cases.c.scope.startswith(settings)
    statement = sa.update(bug_cases).where(
        ours,
        bug_cases.c.failing,
        bug_cases.c.flaky_on.is_distinct_from(run.build or ""),
        passed_at >= bug_cases.c.judged_at,
    )
    return set(conn.scalars(statement.values(failing=False, judged_at=passed_at).returning(bug_cases.c.group_id)))


def add_build(conn: sa.Connection, run: Run, groups: Collection[str], at: float) -> None:
    seen = {"build": run.build or "", "series": run.series or "", "first_at": at, "last_at": at, "last_run": run.name}
    statement = upsert(conn, bug_builds)
    statement = statement.on_conflict_do_update(
        index_elements=list(bug_builds.primary_key),
        set_={"last_at": at, "last_run": run.name},
        where=bug_builds.c.last_at <= at,
    )
    conn.execute(statement, [seen | {"group_id": group} for group in groups])
