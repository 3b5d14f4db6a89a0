"""What all pages use: the database, the templates, and lists that come a page at a time."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import flask
from flask import request

from apitest.core.settings import Settings
from apitest.core.units import amount
from apitest.reports.page.views import templates
from apitest.store.database import Database
from apitest.web.failures import Failures

_RUNS_REMEMBERED = 16
_LAST_PAGE = 10**6

_TEMPLATES = templates(Path(__file__).parent / "templates")
_TEMPLATES.globals |= {"url_for": flask.url_for, "request": request}
_TEMPLATES.filters["amount"] = amount


class Site:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings, self.database = settings, database
        self.failures = lru_cache(_RUNS_REMEMBERED)(lambda run_id: Failures())


def site() -> Site:
    return flask.current_app.extensions["site"]


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


@dataclass
class Paging:
    """The part of a list that `?page=N` asks for."""

    size: int = 50
    total: int = 0

    @property
    def number(self) -> int:
        return min(max(request.args.get("page", 1, int), 1), _LAST_PAGE)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def cut(self, items: list[Any]) -> list[Any]:
        self.total = len(items)
        return items[self.offset : self.offset + self.size]

    def address(self, step: int) -> str:
        return "?" + urlencode(request.args.to_dict() | {"page": self.number + step})
