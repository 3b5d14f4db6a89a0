"""Measured peaks, which correct the estimates of later cases that have the same API, check and rough size."""

from collections.abc import Sequence

import sqlalchemy as sa

from apitest.core.options import Options
from apitest.store.batches import LIGHT_LIMIT
from apitest.store.runs import StoredCase
from apitest.store.schema import peaks
from apitest.store.sql import upsert

# A correction leaves this much room above the worst peak seen, and stays within these bounds.
_HEADROOM, _LEAST_FACTOR, _MOST_FACTOR = 1.15, 0.4, 8.0


def _settings(options: Options) -> str:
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
        settings=_settings(options), api=case.api, band=_band(case), ratio=peak / case.estimate
    )
    worse = row.excluded.ratio > peaks.c.ratio
    keys, ratio = list(peaks.primary_key), {"ratio": row.excluded.ratio}
    conn.execute(row.on_conflict_do_update(index_elements=keys, set_=ratio, where=worse))


def corrected(conn: sa.Connection, options: Options, cases: Sequence[StoredCase]) -> Sequence[StoredCase]:
    """The cases with the estimates that they should be admitted by."""
    apis = {case.api for case in cases if case.estimate > LIGHT_LIMIT}
    if not apis:
        return cases
    rows = conn.execute(sa.select(peaks).where(peaks.c.settings == _settings(options), peaks.c.api.in_(apis)))
    ratios = {(row.api, row.band): row.ratio for row in rows}

    def better(case: StoredCase) -> StoredCase:
        ratio = ratios.get((case.api, _band(case))) if case.estimate > LIGHT_LIMIT else None
        factor = 1 if ratio is None else min(max(ratio * _HEADROOM, _LEAST_FACTOR), _MOST_FACTOR)
        return case._replace(estimate=max(case.floor, min(int(case.estimate * factor), 2**62)))

    return [better(case) for case in cases]
