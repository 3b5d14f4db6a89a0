"""The wheel, and an install from a git URL, each run the examples outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "-q", *map(str, arguments), "--no-deps"], check=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_examples(site, origin):
    source, target = site.folder / "source", site.folder / "installed"
    shutil.copytree(ROOT / "apitest", source / "apitest", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    if origin == "wheel":
        pip("wheel", "--no-build-isolation", "--wheel-dir", site.folder, source)
        (requirement,) = site.folder.glob("apitest-*.whl")
    else:
        for command in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m."],
        ):
            subprocess.run(["git", *command], cwd=source, check=True, capture_output=True)
        requirement = f"git+{source.as_uri()}"
    pip("install", "--no-build-isolation", "--target", target, requirement)
    shutil.rmtree(source)

    env = site.env | {"PYTHONPATH": str(target)}
    where = [sys.executable, "-c", "import apitest; print(apitest.__file__)"]
    assert subprocess.check_output(where, env=env, cwd=site.folder, text=True).startswith(str(target))
    command = [target / "bin" / "apitest", "run", ROOT / "examples"]
    done = subprocess.run(command, env=env, cwd=site.folder, capture_output=True, text=True)
    assert done.returncode == 0 and " pass" in done.stdout, done.stdout + done.stderr
