"""`--changed` and `--python` through the real commands, with a second Paddle whose `tan` wrongly calls `cumsum`."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import yaml

from apitest.devices import discovery
from apitest.scheduling.heartbeat import Heartbeat
from tests.support import checkouts
from tests.support.site import Site
from tests.support.stored import Desk, line

EXAMPLE = Path(__file__).parents[2] / "examples" / "ci"
CUM = f"{checkouts.KERNELS}cpu/cum_kernel.cc"
# Learning the whole catalog is left to the benchmark.
SOME = "paddle.tan,paddle.cumsum,paddle.cumulative_trapezoid,paddle.linalg.norm,paddle.sin,paddle.sparse.asinh"
LINES = [line(name, 3) for name in ("tan", "cumsum", "sin", "linalg.norm", "sparse.asinh")]


def environment(folder):
    venv.create(folder, symlinks=True)
    return next(folder.glob("lib/*/site-packages"))


@pytest.fixture(scope="module")
def hunted(tmp_path_factory):
    """A checkout in which the example workflow has gated a change to the kernel of `cumsum`."""
    site, ours = Site(tmp_path_factory.mktemp("checkout")), Path(sysconfig.get_path("purelib"))
    site.builds = tmp_path_factory.mktemp("builds")
    (site.builds / "base").symlink_to(sys.prefix)
    packages = environment(site.builds / "new")
    (packages / "others.pth").write_text(str(ours))
    (packages / "paddle" / "version").mkdir(parents=True)
    for each in (ours / "paddle").iterdir():
        if each.name not in ("__init__.py", "__pycache__", "version"):
            (packages / "paddle" / each.name).symlink_to(each)
    version = re.sub(r"(?m)^commit .*", "commit = 'feedbeef'", (ours / "paddle/version/__init__.py").read_text())
    fault = "\ndef tan(x, name=None):\n    return cumsum(x, 0)\n"
    checkouts.write(packages, {"paddle/version/__init__.py": version})
    checkouts.write(packages, {"paddle/__init__.py": (ours / "paddle/__init__.py").read_text() + fault})

    checkouts.make(site.folder)
    shutil.copytree(EXAMPLE, site.folder / "test" / "apitest")
    checkouts.commit(site.folder, {"python/paddle/tensor/linalg.py": ""})
    checkouts.commit(site.folder, {CUM: checkouts.FILES[CUM][1] + "\n", "README.md": "Faster.\n"})
    site.gated = gate(site)
    yield site
    site.close()


def gate(site):
    steps = yaml.safe_load((EXAMPLE / "apitest.yml").read_text())["jobs"]["changed"]["steps"]
    (script,) = (step["run"] for step in steps if "apitest fuzz" in step.get("run", ""))
    script = script.replace("--budget 5m", f"--cases 24 --api {SOME}").replace("--repeat 3", "")
    env = site.env | {"RUNNER_TEMP": str(site.builds), "PATH": f"{Path(sys.executable).parent}:{site.env['PATH']}"}
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=site.folder, env=env, capture_output=True, text=True)


def results(desk, name):
    return [json.loads(row) for row in desk("results", name, "--format", "jsonl").out.splitlines()]


@pytest.fixture
def there(hunted, monkeypatch, capsys):
    made = Desk(hunted, monkeypatch, capsys)
    made.new = "--api", SOME, "--python", hunted.builds / "new"
    yield made
    made.database.engine.dispose()


def test_the_workflow_hunts_in_what_the_new_build_shows_to_reach_the_change_and_fails_on_what_it_broke(hunted, there):
    done = hunted.gated
    assert done.returncode == 1, done.stdout + done.stderr
    assert "chose 3 of 6 APIs: paddle.cumsum, paddle.cumulative_trapezoid, paddle.tan\n" in done.stderr
    rows = results(there, "hunt")
    assert {row["api"] for row in rows} == {"paddle.tan", "paddle.cumsum", "paddle.cumulative_trapezoid"}
    assert all("@feedbeef" in row["build"] for row in rows)
    assert "feedbeef" not in there("results", "base", "--format", "jsonl").out
    assert "passed before" in done.stdout and "<failure" in there.read("reports/junit.xml")


def test_a_run_takes_the_lines_that_reach_the_change_from_the_map_that_is_kept(hunted, there):
    done = hunted("run", hunted.write(LINES), "--name", "lines", "--changed", CUM, *there.new, code=1)
    verdicts = {row["case"]: row["verdict"] for row in results(there, "lines")}
    assert verdicts == {LINES[0]: "mismatch", LINES[1]: "pass"} and "learning" not in done.stderr
    assert "name its environment with --python" in there("retest", "lines", code=2).err


@pytest.mark.parametrize(
    ("path", "chosen"),
    [
        (f"{checkouts.KERNELS}cpu/svd_kernel.cc", "paddle.linalg.norm"),
        (f"{checkouts.KERNELS}sparse/cpu/unary_kernel.cc", "paddle.sparse.asinh"),
        ("python/paddle/tensor/linalg.py", "paddle.linalg.norm"),
    ],
)
def test_a_rare_branch_a_sparse_kernel_and_a_python_file_are_learned_too(there, path, chosen):
    said = there("enqueue", *LINES, "--changed", path, *there.new)
    assert re.search(rf"chose [12] of 6 APIs: .*{chosen}", said.err) and "give --expect-build" in said.err
    assert '"cases": 1,' in there("status", said.out.strip(), "--json").out


def test_a_map_never_speaks_for_another_build(hunted, there, monkeypatch):
    said = there("enqueue", *LINES, "--changed", CUM, *there.new, "--expect-build", "0123456789")
    assert "the run is for 0123456789" in said.err and '"cases": 5,' in there("status", said.out.strip(), "--json").out
    host = discovery.choose(hunted.settings.host_name, "cpu")
    worker = Heartbeat(hunted.settings, "other", "paddle=3.0.0@abcdef0 torch=2.6", host, 1)
    with there.database.write() as conn:
        worker.arrive(conn)
    assert "chose every API" in there("enqueue", *LINES, "--changed", CUM, *there.new, "--pool", "other").err
    # A rebuild from the same commit.
    added = next(hunted.builds.glob("new/lib/*/site-packages/paddle")) / "added.py"
    added.touch()
    monkeypatch.setattr("apitest.changes.learning.learn", lambda *_: sys.exit(9))
    there("enqueue", *LINES, "--changed", CUM, *there.new, code=9)
    added.unlink()


def test_a_change_that_reaches_no_operator_says_so_and_passes_without_a_run(there):
    for command in (["fuzz"], ["run", LINES[0]], ["enqueue", LINES[0]]):
        said = there(*command, "--name", "docs", "--changed", "README.md", "--junit", "docs.xml")
        assert "reaches no operator" in said.err and not said.out
    assert "docs" not in there("runs").out and 'tests="0"' in there.read("docs.xml")


def test_a_change_whose_apis_are_all_left_out_is_not_green(there):
    said = there("fuzz", "--changed", CUM, *there.new, "--exclude", "paddle.[ct]*", "--cases", 1, code=3)
    assert "nothing is tested" in said.err


def test_bad_usage_names_its_cause(there, tmp_path):
    checkouts.write(environment(tmp_path / "bare"), {"torch/__init__.py": ""})
    for command in (["run", LINES[0]], ["fuzz"], ["fuzz", "--changed", CUM], ["retest", "hunt", "--as", "again"]):
        assert (
            "Paddle is not installed in this environment" in there(*command, "--python", tmp_path / "bare", code=2).err
        )
    assert "neither a virtual environment" in there("fuzz", "--python", tmp_path / "none", code=2).err
    assert "nor deleted from it" in there("fuzz", "--changed", "paddle/none.cc", code=2).err
    assert "stdin cannot hold both" in there("run", "-", "--changed", "-", code=2).err
    assert "worker --python" in there("fuzz", "--enqueue", "--python", sys.prefix, code=2).err


def test_outside_a_checkout_it_says_where_to_run(desk):
    assert "in a checkout of Paddle" in desk("fuzz", "--changed", desk.write("README.md", ""), code=2).err
