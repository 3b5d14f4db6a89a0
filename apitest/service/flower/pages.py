"""What Flower's pages get from us: the runs with their failures, links to `apitest web`, and truer labels."""

from pathlib import Path
from urllib.parse import quote

from flower.app import Flower
from flower.views import BaseHandler
from tornado import template, web
from tornado.ioloop import IOLoop

from apitest.core.errors import UsageError
from apitest.core.settings import WEB_PORT, Settings
from apitest.runs.state import RunState
from apitest.runs.time_left import TimeLeft, estimate
from apitest.store import migrate, runs
from apitest.store.database import Database, Unavailable

_RUNS_SHOWN = 6
_OURS = Path(__file__).with_name("templates")

# Flower has no options for these, and copies of its templates would fall behind its script.
EDITS = {
    "base.html": {"</head>": '{% include "apitest_head.html" %}</head>'},
    "navbar.html": {">Broker</a>": '>Broker</a>{% include "apitest_links.html" %}'},
    "workers.html": {
        '<section class="metric-grid"': '<div id="apitest-runs"></div><section class="metric-grid"',
        ">Active tasks<": ">Active batches<",
        ">Processed</th>": ">Batches since Flower started</th>",
        ">Failed</th>": ">With failures</th>",
        ">Succeeded</th>": ">Without failures</th>",
    },
    "tasks.html": {
        ">Task history</p>": '>Task history</p><p class="page-description">Each task is one batch of cases.</p>',
        ">Failed<": ">With failures<",
        ">Succeeded<": ">Without failures<",
    },
    "task.html": {
        "{{ reverse_url('tasks') }}?name={{ url_escape(task.name) }}": "{{ run_url(task.name.rpartition(': ')[0]) }}"
    },
    "broker.html": {
        "</header>": '</header><p class="page-description mb-3">Work waits in the database, so these queues are'
        ' nearly always empty. <a href="{{ web_url() }}/">The runs</a> show what is left.</p>'
    },
}


class _Templates(template.Loader):
    def _create_template(self, name: str) -> template.Template:
        text = ((_OURS if name.startswith("apitest_") else Path(self.root)) / name).read_text("utf-8")
        for old, new in EDITS.get(name, {}).items():
            text = text.replace(old, new)
        return template.Template(text, name, loader=self)


class _Runs(BaseHandler):  # type: ignore[misc]
    """From the database, since events know nothing of a batch that still runs, or of the time before Flower started."""

    def initialize(self, database: Database) -> None:
        self._database = database

    @web.authenticated
    async def get(self) -> None:
        try:
            shown, more = await IOLoop.current().run_in_executor(None, self._read)
        except (Unavailable, UsageError) as error:
            self.render("apitest_runs.html", runs=[], more=0, problem=str(error))
        else:
            self.render("apitest_runs.html", runs=shown, more=more, problem=None)

    def _read(self) -> tuple[list[tuple[RunState, TimeLeft]], int]:
        with self._database.read() as conn:
            if (version := migrate.version(conn)) is None:
                raise UsageError(f"{self._database.label} is empty; give Flower the workers' APITEST_DATABASE_URL")
            migrate.require_current(version)
            every = sorted(runs.newest_first(conn), key=lambda run: run.state != runs.State.OPEN)
            states = [RunState.read(conn, run.name) for run in every[:_RUNS_SHOWN]]
            return [(state, estimate(conn, state)) for state in states], len(every) - len(states)


def add_to(dashboard: Flower, settings: Settings) -> None:
    def web_url(handler: web.RequestHandler) -> str:
        return (settings.web_url or f"http://{handler.request.host_name}:{WEB_PORT}").rstrip("/")

    def run_url(handler: web.RequestHandler, name: str) -> str:
        return f"{web_url(handler)}/runs/{quote(name, safe='')}"

    dashboard.settings["template_loader"] = _Templates(dashboard.settings["template_path"])
    dashboard.ui_methods |= {"web_url": web_url, "run_url": run_url}
    dashboard.add_handlers(".*", [("/apitest/runs", _Runs, {"database": Database(settings)})])
