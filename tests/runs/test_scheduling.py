"""What a CI job needs of the service: to overtake a sweep, to end in time, and to meet the right build."""

import sqlalchemy as sa

from apitest.core import builds
from apitest.store import schema
from tests.support.plugins.fault_kinds import Fault, sound_lines


def test_a_ci_job_overtakes_a_sweep_never_meets_a_wrong_build_and_its_worker_leaves_when_idle(fleet):
    source = fleet.write(sound_lines(20))
    version = builds.current().removeprefix("paddle=").partition("@")[0]
    fleet("enqueue", source, "--name", "sweep", code=0)
    fleet("enqueue", source, "--name", "urgent", "--priority", 10, "--expect-build", version, code=0)
    fleet("enqueue", source, "--name", "yesterday", "--expect-build", "0.0.1", "--deadline", "3s", code=0)
    fleet.start("controller")
    worker = fleet.start("worker", "--devices", "cpu", "--slots", 1, "--exit-when-idle")

    assert "its deadline passed" in fleet("wait", "yesterday", code=3).stdout
    assert worker.wait(120) == 0
    with fleet.database().read() as conn:
        verdicts = sa.select(schema.runs.c.name).join(schema.verdicts, schema.verdicts.c.run_id == schema.runs.c.id)
        assert conn.scalars(verdicts.order_by(schema.verdicts.c.finished_at)).all() == ["urgent"] * 20 + ["sweep"] * 20


def test_a_deadline_ends_a_run_that_hangs_as_incomplete(site):
    done = site("run", Fault.HANG.line(), "--plugin", "faults", "--deadline", "1s", "--junit", "late.xml", code=3)
    assert "its deadline passed" in done.stdout
    assert 'errors="1"' in (site.folder / "late.xml").read_text()


def test_a_wrong_build_here_is_refused(site):
    assert "is not the build here" in site("run", *sound_lines(1), "--expect-build", "0.0.1", code=2).stderr
