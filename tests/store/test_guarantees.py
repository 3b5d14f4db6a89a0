"""What the database itself promises, on Postgres and on SQLite."""

from dataclasses import replace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from apitest import admission
from apitest.cases.sources import to_case
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.core.verdicts import Outcome, Verdict
from apitest.devices import discovery
from apitest.runs import producer
from apitest.runs.schedule import Schedule
from apitest.scheduling.heartbeat import Heartbeat
from apitest.store import leases, results, runs, schema, verdicts
from apitest.store.database import Database, Unavailable
from apitest.store.sql import NOW, among
from apitest.supervisor.checkpoint import Checkpoint
from tests.support.plugins.fault_kinds import sound_lines

SETTINGS = Settings()
PERIOD = SETTINGS.lease_seconds
PASS = Outcome(Verdict.PASS, "judge")


def produce(database, lines, name="r", options=Options()):  # noqa: B008
    return producer.produce(database, options, Schedule(name), "default", producer.items(map(to_case, lines), options))


@pytest.fixture
def worker(database):
    produce(database, sound_lines(3))
    heartbeat = Heartbeat(SETTINGS, "default", "a build", discovery.choose(SETTINGS.host_name, "cpu"), 1)
    with database.write() as conn:
        heartbeat.arrive(conn)
        leases.expire(conn, PERIOD)
    return heartbeat.workers[0]


def claim(database, worker):
    with database.write() as conn:
        (granted,) = admission.admit(conn, SETTINGS, worker.device_id)
        lease = leases.claim(conn, granted, worker, PERIOD)
        return lease, runs.unfinished_cases(conn, lease.run.id, lease.batch.positions)


def write(database, lease, cases):
    with database.write() as conn:
        verdicts.write(conn, lease, [(case, PASS) for case in cases], 1.0)


def let_expire(database):
    with database.write() as conn:
        conn.execute(sa.update(schema.leases).values(expires_at=NOW - 1))
        expired = leases.expire(conn, PERIOD)
        # A worker that lost a lease is paused for a while, and here it is the only one.
        conn.execute(sa.update(schema.workers).values(paused_until=0))
        return expired


def stored(database, name="r"):
    with database.read() as conn:
        run = runs.named(conn, name)
        counted = verdicts.tally(conn, run.id).finished
    found = list(results.read(database, run))
    assert counted == len(found)
    return found


def test_the_migrations_make_the_schema(database):
    with database.read() as conn:
        assert compare_metadata(MigrationContext.configure(conn), schema.metadata) == []


def test_a_database_newer_than_the_code_is_refused(database):
    with database.write() as conn:
        conn.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    settings = Settings(database_url=database.engine.url.render_as_string(hide_password=False))
    for attempt in (lambda: Database.open(settings), database.migrate):
        with pytest.raises(UsageError, match="newer than this apitest"):
            attempt()


def test_a_case_cannot_get_a_second_verdict(database, worker):
    lease, cases = claim(database, worker)
    write(database, lease, cases[:1])
    with pytest.raises(sa.exc.IntegrityError):
        write(database, lease, cases)
    assert len(stored(database)) == 1


def test_a_stale_leases_write_is_refused(database, worker):
    stale, cases = claim(database, worker)
    write(database, stale, cases[:1])
    assert let_expire(database) == 1
    current, left = claim(database, worker)
    assert left == cases[1:]
    for lease in (stale, replace(current, token=stale.token)):
        with pytest.raises(sa.exc.IntegrityError, match="token of a current lease"):
            write(database, lease, left)
    with pytest.raises(leases.LeaseLost), database.write() as conn:
        leases.renew(conn, stale, PERIOD)
    write(database, current, left)
    assert len(stored(database)) == 3


def test_a_lease_is_no_licence_for_another_run(database, worker):
    lease, cases = claim(database, worker)
    other = produce(database, sound_lines(3), "other")
    with pytest.raises(sa.exc.IntegrityError, match="token of a current lease"):
        write(database, lease, [cases[0]._replace(run_id=other.id)])


def test_a_message_that_arrives_twice_is_claimed_once(database, worker):
    lease, _ = claim(database, worker)
    with database.write() as conn:
        assert leases.claim(conn, lease.id, worker, PERIOD) is None


def test_leases_get_a_period_of_grace_after_an_outage(database, worker):
    claim(database, worker)
    with database.write() as conn:
        conn.execute(sa.update(schema.reaper).values(seen_at=NOW - 60))
    assert let_expire(database) == 0
    assert let_expire(database) == 1


def test_a_write_whose_answer_was_lost_is_not_stored_twice(database, worker):
    lease, cases = claim(database, worker)

    class Forgetful:
        def patiently(self, work, give_up):
            database.patiently(work)
            return database.patiently(work)

    checkpoint = Checkpoint(Forgetful(), lease, cases, PERIOD, lambda: False)
    checkpoint.record(cases[0], Outcome(Verdict.ERROR, "subject.forward", "a NUL \0 and a surrogate \udc80"))
    assert checkpoint.flush()
    assert [result.message for result in stored(database)] == ["a NUL \ufffd and a surrogate ?"]


def test_duplicates_are_merged_within_a_load_and_across_loads(database):
    lines = sound_lines(4)
    run = produce(database, [lines[0], lines[1], lines[0].replace(", )", ")")])
    assert (run.cases, run.duplicates) == (2, 1)
    assert produce(database, lines).cases == 4
    with database.read() as conn:
        assert conn.scalar(sa.select(sa.func.sum(schema.batches.c.size))) == 4


def test_a_resume_with_other_settings_names_the_difference(database):
    produce(database, sound_lines(1))
    with pytest.raises(UsageError, match="seed: 0, not 5"):
        produce(database, sound_lines(1), options=Options(seed=5))


def test_unreadable_input_leaves_no_new_run_and_harms_no_old_one(database):
    def breaking():
        yield from sound_lines(2)
        raise UsageError("not UTF-8")

    before = produce(database, sound_lines(2))
    for name in ("new", "r"):
        with pytest.raises(UsageError, match="not UTF-8"):
            produce(database, breaking(), name)
    with database.read() as conn:
        assert runs.newest_first(conn) == [before]


def test_deleting_a_run_leaves_nothing_of_it(database, worker):
    lease, cases = claim(database, worker)
    write(database, lease, cases[:1])
    with database.write() as conn:
        runs.delete(conn, lease.run.id)
        for table in (schema.cases, schema.verdicts, schema.tallies, schema.batches, schema.leases, schema.holdings):
            assert conn.scalar(sa.select(sa.func.count()).select_from(table)) == 0


def test_a_wrong_password_is_not_repeated(postgres):
    with pytest.raises(Unavailable) as refusal:
        Database.open(Settings(database_url=postgres.url("template").replace(postgres.password, "hunter2")))
    assert "authentication failed" in str(refusal.value) and "hunter2" not in str(refusal.value)


def test_postgres_takes_a_batchs_positions_as_one_constant(postgres):
    database = Database.open(Settings(database_url=postgres.new_database()))
    with database.read() as conn:
        query = sa.select(schema.cases).where(among(conn, schema.cases.c.position, [3, 5, 8])).compile(conn)
        plan = "".join(conn.exec_driver_sql(f"EXPLAIN {query}", query.params).scalars())
    database.engine.dispose()
    assert "ANY ('{3,5,8}'::integer[])" in plan
