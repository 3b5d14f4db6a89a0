"""Two builds side by side on the real service, and slots that cannot start."""

import json
import os

from tests.support.plugins.fault_kinds import sound_lines
from tests.support.servers import until

# A venv with another Paddle, if there is one. Else a flag makes the second build.
OTHER_PYTHON = os.environ.get("TEST_OTHER_PYTHON")
OTHER = {"FLAGS_call_stack_level": "2"} if not OTHER_PYTHON else {}


def test_two_pools_with_two_builds_serve_at_once_and_neither_takes_the_others_run(fleet):
    one_slot = ("--devices", "cpu", "--slots", "1")
    fleet.start("controller")
    fleet.start("worker", "--pool", "new", *one_slot)
    fleet.start("worker", "--pool", "old", *one_slot, *(["--python", OTHER_PYTHON] if OTHER_PYTHON else []), env=OTHER)
    until(lambda: '["new", "old"]' in fleet("devices", "--json").stdout, what="both pools' start")
    lines = fleet.write(sound_lines(40))
    for pool in ("new", "old"):
        fleet("enqueue", lines, "--name", pool, "--pool", pool, code=0)
    builds = {}
    for pool in ("new", "old"):
        fleet("wait", pool, code=0)
        (builds[pool],) = {result["build"] for result in fleet.results(pool).values()}
    print(builds)
    assert builds["new"] != builds["old"] and "FLAGS_call_stack_level" not in builds["new"]

    assert "began on the build" in fleet("enqueue", lines, "--name", "old", "--pool", "new", code=2).stderr
    fleet("enqueue", lines, "--name", "pinned", "--pool", "new", "--expect-build", builds["old"], code=0)
    status = fleet.status("pinned")
    assert status["finished"] == 0 and "it needs the build" in json.dumps(status["waiting"])


def test_a_slot_that_cannot_start_is_retired_and_the_run_ends_incomplete(site):
    (site.folder / "deadly.py").write_text("import os\nos._exit(9)\n")
    options = ("--subject", "torch", "--plugin", "deadly", "--slots", "1", "--devices", "cpu")
    assert site.run(sound_lines(2), *options, code=3, env={"APITEST_MAX_START_FAILURES": "2"}) == {}
    assert "every slot is retired" in site.last.stdout and "status 9" in site.last.stdout
