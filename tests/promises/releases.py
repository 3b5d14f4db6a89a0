"""Finds the fixtures of each release, and holds what is given now to what that release gave."""

import json
import os
import re
import runpy
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import psycopg

from tests.support.site import Site

ROOT = Path(__file__).parents[2]
RELEASES = sorted(Path(__file__).parent.glob("release_*"))
DATABASES = ("sqlite", "postgres")
FRESH_RUNS = ("accuracy", "stability")


def losses(old, new, place=""):
    """Each place where `new` lacks or has changed something of `old`. Its objects may have further fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{place}/{key} is gone" for key in old if key not in new]
        return gone + [loss for key in old if key in new for loss in losses(old[key], new[key], f"{place}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return losses(dict(enumerate(old)), dict(enumerate(new)), place)
    return [] if old == new else [f"{place} was {old!r:.300}, and is {new!r:.300}"]


def site_with_files(release, folder, database_url=None):
    """A user's folder, with the release's lines, plugins and gates."""
    shutil.copytree(release, folder, dirs_exist_ok=True)
    return Site(folder, database_url)


def restored(release, kind, folder, postgres, edit=str):
    """A site with the release's database, not yet migrated. `postgres` gives the server, if one is needed."""
    script = edit((release / f"{kind}.sql").read_text())
    if kind == "postgres":
        url = postgres().new_database("template0")
        with psycopg.connect(url) as conn:
            conn.execute(script)
        return site_with_files(release, folder, url)
    site = site_with_files(release, folder)
    (folder / "home").mkdir()
    with closing(sqlite3.connect(folder / "home" / "apitest.db")) as conn:
        conn.executescript(script)
    return site


def on_this_build(text):
    """A run resumes only on its own build, so this puts the installed versions in place of the stored ones."""
    paddle, torch = _version_file("paddle", "version/__init__.py"), _version_file("torch", "version.py")
    build = f"paddle={paddle['full_version']}@{paddle['commit']} torch={torch['__version__']}"
    return re.sub(r"paddle=[\w.]+@\w+ torch=[\w.+]+", build, text)


def _version_file(package, name):
    return runpy.run_path(str(Path(find_spec(package).origin).parent / name))


def written(command, stdout, folder):
    """The lines that a command gave for programs to read. `wait` gives them only its exit code."""
    if command.startswith("report"):
        return (folder / command.split()[-1]).read_text().splitlines()
    return [] if command.startswith("wait") else stdout.splitlines()


def command_of(release, name):
    """The command that makes, or resumes, one of the release's runs."""
    return ["run", *json.loads((release / "runs.json").read_text())[name].split(), "--name", name, "--devices", "cpu"]


@cache
def surface():
    """In its own process, since importing the Celery app changes global state."""
    env = os.environ | {"APITEST_BROKER_URL": "memory://", "COLUMNS": "200"}
    return subprocess.check_output([sys.executable, "-m", "tests.promises.surface"], cwd=ROOT, env=env, text=True)
