"""Behind PgBouncer in transaction mode, where all clients share one connection to Postgres."""

import time

import psycopg
import pytest

from apitest.core.settings import Settings
from apitest.store.database import Database, Unavailable
from tests.support.plugins.fault_kinds import sound_lines
from tests.support.servers import PgBouncer, at_port, until
from tests.support.site import Site

GUARD = "SHOW idle_in_transaction_session_timeout"


@pytest.fixture(scope="module")
def pgbouncer(postgres):
    server = PgBouncer(postgres, connections=1)
    yield server
    server.stop()


def test_our_settings_hold_in_each_transaction_and_leak_to_no_other_client(pgbouncer, postgres):
    url = pgbouncer.new_database()
    database = Database.open(Settings(database_url=url))
    for _ in range(2):
        for transaction in (database.read, database.write):
            with transaction() as conn:
                assert conn.exec_driver_sql(GUARD).scalar() == "10s"
        with psycopg.connect(url) as other:
            assert other.execute(GUARD).fetchone() == ("0",)
            backend = other.execute("SELECT pg_backend_pid()").fetchone()[0]
        postgres.execute(f"SELECT pg_terminate_backend({backend}, 5000)")


def test_a_transaction_that_the_guard_ended_is_tried_again(pgbouncer):
    database = Database.open(Settings(database_url=pgbouncer.new_database()))
    with pytest.raises(Unavailable), database.write() as conn:
        conn.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 10")
        time.sleep(0.3)
        conn.exec_driver_sql("SELECT 1")
    assert database.patiently(lambda conn: conn.exec_driver_sql("SELECT 1").scalar()) == 1


def test_a_process_that_froze_in_a_copy_loses_its_locks_and_other_programs_do_not(pgbouncer, postgres):
    url = pgbouncer.new_database()
    frozen, controller = (Database.open(Settings(database_url=each)) for each in (url, at_port(url, postgres.port)))
    copying = "SELECT application_name FROM pg_stat_activity WHERE datname = current_database() AND query ~ '^COPY'"

    def left():
        controller.end_frozen_sessions(0)
        with controller.read() as conn:
            return conn.exec_driver_sql(copying).scalars().all()

    other = psycopg.connect(at_port(url, postgres.port), application_name="other")
    with other, other.cursor().copy("COPY peaks FROM STDIN"), pytest.raises(psycopg.OperationalError):  # noqa: SIM117
        with frozen.write() as conn, conn.connection.driver_connection.cursor().copy("COPY peaks FROM STDIN"):
            until(lambda: left() == ["other"], 10)
            conn.invalidate()


def test_a_new_database_is_set_up_and_a_run_is_done_and_read_through_one_connection(pgbouncer, postgres, tmp_path):
    site = Site(tmp_path, at_port(postgres.new_database("template0"), pgbouncer.port))
    options = ("--subject", "torch", "--slots", "2", "--junit", "j.xml")
    assert len(site.run(sound_lines(200), *options, name="r", code=0)) == 200
    site("delete", "r", code=0)
    site.close()
