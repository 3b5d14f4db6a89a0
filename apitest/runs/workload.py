"""A workload as the settings and the cases of a run."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from apitest.cases.printing import text_id
from apitest.core.errors import UsageError
from apitest.core.options import Check, Options
from apitest.core.settings import Settings
from apitest.core.units import MIB
from apitest.core.verdicts import Verdict
from apitest.runs import producer
from apitest.runs.schedule import Schedule
from apitest.scheduling.estimates import Estimate
from apitest.store import results, runs
from apitest.store.database import Database
from apitest.store.runs import Run
from apitest.workloads.spec import LATER_SETTINGS, Spec

log = logging.getLogger(__name__)

# With admission's usual margin of 512 MiB, this makes room for a GPU's context.
_OVERHEAD = 256 * MIB


def options(spec: Spec) -> Options:
    subject = spec.framework if spec.device == "auto" else f"{spec.framework}:{spec.device}"
    stored = msgspec.json.decode(msgspec.json.encode(spec))
    for field in msgspec.structs.fields(Spec):
        if field.name in LATER_SETTINGS and stored[field.name] == field.default:
            del stored[field.name]
    return Options(check=Check.SMOKE, subject=subject, timeout=spec.timeout, workload=stored)


def store(spec: Spec, links: dict[str, str], schedule: Schedule, database: Database, pool: str) -> Run:
    """Starts or resumes the run. Its links are replaced, since they expire."""
    wanted = options(spec)
    with database.read() as conn:
        before = runs.find(conn, schedule.name)
    if before and (changed := _changes(before.options, spec)):
        raise UsageError(f"the run {schedule.name} exists with other settings ({changed}): give a new --name")
    lines = (f"{spec.script} round {number}" for number in range(1, spec.rounds + 1))
    rounds = [producer.Item(text_id(line), "workload", line, None, Estimate(spec.memory + _OVERHEAD)) for line in lines]
    return producer.produce(database, wanted, schedule, pool, rounds, links=links)


def _changes(stored: Options, spec: Spec) -> str:
    if stored.workload is None:
        return "it is no workload"
    before = msgspec.convert(stored.workload, Spec)
    names = [name for name in Spec.__struct_fields__ if getattr(before, name) != getattr(spec, name)]
    return ", ".join("the script's code" if name == "files" else name for name in names)


def delete_output(database: Database, settings: Settings, run: Run) -> None:
    """Removes what the run's rounds wrote, and nothing else. Call it first: only the verdicts say where that is."""
    if run.options.workload is None:
        return
    from apitest.workloads.results import withdraw

    state, stated = settings.home_path / "workloads", run.options.workload.get("output")
    folders: defaultdict[str, set[str]] = defaultdict(set)
    lineages = set()
    for result in results.read(database, run, results.Filter()):
        if "output" in result.details:
            output, _, name = result.details["output"].rpartition("/")
            folders[output].add(name)
        if (lineage := result.details.get("lineage", "")).isalnum():
            lineages.add(lineage)
    for output, names in folders.items():
        try:
            absent = names - withdraw(output, names, lineages, own=not stated)
        except UsageError as error:
            raise UsageError(f"{error}, so {run.name} is not deleted: mend that, or give --keep-output") from None
        if absent:
            log.warning("%s is not here: if it is on a worker's own disk, remove it there", f"{output}/{min(absent)}")
    for lineage in lineages:
        shutil.rmtree(state / "models" / lineage, ignore_errors=True)


def passed_rounds(database: Database, name: str) -> Iterator[str]:
    """A line for each, with its last statistics and where its output is. The summary tells only of failures."""
    with database.read() as conn:
        run = runs.named(conn, name)
    for result in results.read(database, run, results.Filter(verdicts=[Verdict.PASS])):
        latest = result.details["statistics"]
        figures = [
            f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}" for key, value in latest.items()
        ]
        yield f"{result.case}: {'; '.join([*figures, result.message])}"
