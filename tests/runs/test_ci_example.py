import shlex
import shutil
import subprocess
from pathlib import Path
from string import Template

import yaml

from apitest.core import builds

EXAMPLE = Path(__file__).parents[2] / "examples" / "ci"


def test_the_workflow_passes_actionlint():
    done = subprocess.run(["actionlint", EXAMPLE / "apitest.yml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_workflows_commands_are_green_and_write_their_reports(site):
    shutil.copytree(EXAMPLE, site.folder / "test" / "apitest")
    steps = yaml.safe_load((EXAMPLE / "apitest.yml").read_text())["jobs"]["gate"]["steps"]
    values = {"SHARD": "1/1", "EXPECTED_BUILD": builds.current()}
    for command in (step["run"] for step in steps if step.get("run", "").startswith("apitest ")):
        site(*shlex.split(Template(command).substitute(values))[1:], code=0)
    assert sorted(path.name for path in (site.folder / "reports").iterdir()) == ["junit.xml", "report.html"]
