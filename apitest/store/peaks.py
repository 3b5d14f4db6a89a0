"""Measured peaks, which correct the estimates of later cases that have the same API, check and rough size."""

from collections.abc import Sequence

import sqlalchemy as sa

from apitest import memory
from apitest.options import Options
from apitest.store.batches import LIGHT_LIMIT
from apitest.store.runs import StoredCase
from apitest.store.schema import peaks
from apitest.store.sql import upsert


def _course(options: Options) -> str:
    """The settings that bear on a case's memory."""
    switches = [name for name in ("backward", "amp", "dual_gpu") if getattr(options, name)]
    return " ".join([options.check, options.inputs, *(side.partition("://")[0] for side in options.sides), *switches])


def _band(case: StoredCase) -> int:
    """Sizes within a factor of four. Fixed workspaces make a ratio at one size a poor guide to another."""
    return case.estimate.bit_length() // 2


def note(conn: sa.Connection, options: Options, case: StoredCase, peak: int) -> None:
    if case.estimate <= LIGHT_LIMIT:
        return
    row = upsert(conn, peaks).values(
        course=_course(options), api=case.api, band=_band(case), ratio=peak / case.estimate
    )
    worse = row.excluded.ratio > peaks.c.ratio
    keys, ratio = list(peaks.primary_key), {"ratio": row.excluded.ratio}
    conn.execute(row.on_conflict_do_update(index_elements=keys, set_=ratio, where=worse))


def corrected(conn: sa.Connection, options: Options, cases: Sequence[StoredCase]) -> Sequence[StoredCase]:
    """The cases with the estimates that they should be admitted by."""
    apis = {case.api for case in cases if case.estimate > LIGHT_LIMIT}
    if not apis:
        return cases
    rows = conn.execute(sa.select(peaks).where(peaks.c.course == _course(options), peaks.c.api.in_(apis)))
    ratios = {(row.api, row.band): row.ratio for row in rows}

    def better(case: StoredCase) -> StoredCase:
        ratio = ratios.get((case.api, _band(case))) if case.estimate > LIGHT_LIMIT else None
        return case._replace(estimate=max(case.floor, min(memory.corrected(case.estimate, ratio), 2**62)))

    return [better(case) for case in cases]
