"""When a run will end, by the pace of its recent work. Where that cannot be known, it says why."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import sqlalchemy as sa

from apitest.runs.state import RunState
from apitest.store import leases, pace, sql
from apitest.store.pace import Finish

# Between two batches nothing runs for a moment, which is no wait.
_IDLE_SECONDS = 5.0
# A gap between verdicts is a pause if it exceeds these seconds plus so many times the work that was done in it.
_PAUSE_SECONDS, _PAUSE_FACTOR = 8.0, 3
# So many short pauses are the run's turns on slots that it shares, and will go on.
_TURNS, _TURN_SECONDS = 5, 120.0
# Supervisors store verdicts about this often.
_WRITE_SECONDS = 1.0
# The pace is that of as many cases as are left, within these bounds.
_LEAST_FINISHES, _LEAST_SECONDS, _MOST_SECONDS = 50, 10.0, 300.0
_TOO_SHORT_SECONDS = 2.0


@dataclass(frozen=True)
class TimeLeft:
    # 0 for a complete run, and None if the end is not known.
    seconds: float | None
    # What follows "time left: ". It is empty once the run has ended.
    text: str = ""
    # Cases a second in recent work, without the pauses.
    rate: float | None = None


def estimate(conn: sa.Connection, state: RunState) -> TimeLeft:
    run, tally = state.run, state.tally
    if state.ended:
        return TimeLeft(0.0 if state.complete else None)
    now = sql.now(conn)
    allowed = None if run.deadline_at is None else max(run.deadline_at - now, 0.0)
    deadline = "" if allowed is None else f"; its deadline stops it in {duration(allowed)}"
    if now - (tally.last_at or 0) > _IDLE_SECONDS and not leases.activity(conn, run.id):
        return TimeLeft(None, f"not known while the run waits{deadline}")
    left = max(run.cases - tally.finished - sum(state.parked.values()), 0)
    rate = recent_rate(pace.sample(conn, run.id), tally.finished, tally.last_at or 0, left)
    growing = not run.loaded and run.note is None
    if growing and run.options.hunt:
        return TimeLeft(None, f"not known while the hunt makes more cases{deadline}", rate)
    if rate is None:
        return TimeLeft(None, f"not known until more cases have finished{deadline}")
    needed = left / rate
    if allowed is not None and allowed < needed:
        return TimeLeft(allowed, f"{duration(allowed)} until its deadline; it needs about {duration(needed)}", rate)
    if growing:
        return TimeLeft(None, f"at least {duration(needed)}; more lines are still being read{deadline}", rate)
    return TimeLeft(needed, f"about {duration(needed)}", rate)


class _Write(NamedTuple):
    """The sampled verdicts that were stored at one time."""

    finishes: int
    longest: float
    # Since the write before it. After a pause, only what its own cases took.
    seconds: float
    pause: float


def recent_rate(sample: Sequence[Finish], finished: int, last_at: float, left: int) -> float | None:
    """Cases a second, from a sample of `finished` verdicts, of which the last was stored at `last_at`."""
    if not sample:
        return None
    weight = finished / len(sample)
    work = weight * fmean(finish.seconds for finish in sample)
    if weight > 1 and _is_pause(last_at - sample[-1].at, work):
        return None  # what runs now, such as a retest or a slow tail, is too little of the run to be in the sample
    finishes, seconds, longest, turns = 0, 0.0, 0.0, []
    for write in reversed(_writes(sample, work)):
        finishes, seconds, longest = finishes + write.finishes, seconds + write.seconds, max(longest, write.longest)
        if 0 < write.pause < _TURN_SECONDS:
            turns.append(write.pause)
        # Longer than its cases, since slots that begin together also finish together.
        steady = finishes >= _LEAST_FINISHES and seconds >= max(_LEAST_SECONDS, 2 * longest)
        if steady and (finishes * weight >= left or seconds >= _MOST_SECONDS):
            break
    seconds += sum(turns) if len(turns) >= _TURNS else 0
    return finishes * weight / seconds if seconds >= _TOO_SHORT_SECONDS else None


def _writes(sample: Sequence[Finish], usual_work: float) -> list[_Write]:
    """`usual_work` is the mean time of all the cases that one sampled verdict stands for."""
    writes, before = [], 0.0
    for at, together in groupby(sample, lambda finish: finish.at):
        times = [finish.seconds for finish in together]
        gap, work, before = at - before, max(sum(times), usual_work * len(times)), at
        seconds = max(*times, min(work, _WRITE_SECONDS)) if _is_pause(gap, work) else gap
        writes.append(_Write(len(times), max(times), seconds, gap - seconds))
    return writes


def _is_pause(gap: float, work: float) -> bool:
    return gap > _PAUSE_SECONDS + _PAUSE_FACTOR * work


def duration(seconds: float) -> str:
    """No finer than an estimate deserves."""
    if round(seconds) < 100:
        return f"{max(round(seconds), 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 48:
        return f"{round(seconds / 86400):,} days"
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)
