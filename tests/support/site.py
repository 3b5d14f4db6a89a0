"""A user's installation: its own home, database and environment, driven through the real command."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from apitest.core.settings import Settings
from apitest.store.database import Database
from tests.support.servers import until

PLUGINS = Path(__file__).parent / "plugins"
_ROOT = Path(__file__).parents[2]
_MARK = "TEST_SITE"


class Site:
    """`dispatcher` is how `run` gets a run done: by `apitest run`, or by `apitest enqueue --wait`."""

    def __init__(self, folder, database_url=None, broker_url=None):
        self.folder = Path(folder)
        self.dispatcher = ["run"]
        self.started = []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("APITEST_")}
        given = {"APITEST_DATABASE_URL": database_url, "APITEST_BROKER_URL": broker_url}
        self.env = inherited | {name: value for name, value in given.items() if value}
        self.env |= {"APITEST_HOME": str(self.folder / "home"), _MARK: secrets.token_hex(8)}
        self.env |= {
            "PYTHONPATH": os.pathsep.join(map(str, (PLUGINS, self.folder, _ROOT))),
            "FAULTS_FOLDER": str(self.folder),
        }

    def command(self, *arguments):
        return [sys.executable, "-m", "apitest", *map(str, arguments)]

    def __call__(self, *arguments, code=None, stdin="", env=None, timeout=120):
        """Runs a command to its end. With `code`, that must be its exit code."""
        done = subprocess.run(
            self.command(*arguments),
            env=self.env | {"TEST_WAITED_FOR": "1"} | (env or {}),  # See warm.py.
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}\n{self.logs()}"
        return done

    def start(self, *arguments, env=None, stdin=subprocess.DEVNULL):
        """Starts a command in the background. Its output goes to `process.log`."""
        log = self.folder / f"{len(self.started)}-{arguments[0]}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                self.command(*arguments),
                env=self.env | (env or {}),
                cwd=self.folder,
                stdin=stdin,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self.started.append(process)
        return process

    def serve(self, workers=1, slots=2):
        """Starts the service, and returns the controller and the workers."""
        self.dispatcher = ["enqueue", "--wait"]
        controller = self.start("controller")
        return controller, *(self.start("worker", "--devices", "cpu", "--slots", slots) for _ in range(workers))

    def write(self, lines, name=None):
        path = self.folder / (name or f"{secrets.token_hex(4)}.txt")
        path.write_text("".join(f"{line}\n" for line in lines))
        return path

    def run(self, lines, *options, name=None, code=None, env=None):
        """Gets lines judged by this site's dispatcher, and returns the results by line."""
        name = name or f"run-{secrets.token_hex(4)}"
        self.last = self(*self.dispatcher, self.write(lines), "--name", name, *options, code=code, env=env)
        return self.results(name)

    def results(self, name, *filters):
        rows = [
            json.loads(row) for row in self("results", name, "--format", "jsonl", *filters, code=0).stdout.splitlines()
        ]
        by_line = {row["case"]: row for row in rows}
        assert len(by_line) == len(rows), "a case has two verdicts"
        return by_line

    def status(self, name):
        return json.loads(self("status", name, "--json", code=0).stdout)

    @property
    def settings(self):
        return Settings(home=self.env["APITEST_HOME"], database_url=self.env.get("APITEST_DATABASE_URL"))

    def database(self):
        return Database.open(self.settings)

    def logs(self):
        return "\n".join(f"--- {process.log.name}\n{process.log.read_text()[-3000:]}" for process in self.started)

    def processes(self):
        """Every live process that descends from this site's commands, orphans too."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(_MARK) == self.env[_MARK] and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def executors(self):
        forked = [process for process in self.processes() if _is_fork_server(process)]
        found = []
        for process in forked:
            with suppress(psutil.Error):
                if process.ppid() in {other.pid for other in forked}:
                    found.append(process)
        return found

    def close(self):
        """Stops what was started, which must leave no process behind."""
        for process in self.started:
            process.terminate()
        try:
            for process in self.started:
                process.wait(60)
            until(lambda: not self.processes(), 10, "the end of every process")
        finally:
            for process in self.processes():
                with suppress(psutil.Error):
                    process.kill()


def _is_fork_server(process):
    with suppress(psutil.Error):
        return "forkserver" in process.cmdline()
    return False
