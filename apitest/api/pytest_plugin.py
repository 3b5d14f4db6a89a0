"""The fixture `apitest_check`, and config files as tests. Nothing more is imported until one of them is used."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

import apitest

_SESSION = pytest.StashKey["apitest.Session"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    for name, metavar, text in (
        ("files", "GLOB", "collect the config lines of the files that match as tests"),
        ("settings", "NAME=VALUE", "a setting of apitest.Session, such as seed=1"),
    ):
        parser.getgroup("apitest").addoption(f"--apitest-{name}", action="append", metavar=metavar, help=text)
        parser.addini(f"apitest_{name}", text, "linelist")


def _given(config: pytest.Config, name: str) -> list[str]:
    return [*config.getini(f"apitest_{name}"), *(config.getoption(f"apitest_{name}") or ())]


def _value(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return text


def _check(config: pytest.Config, line: str, **settings: Any) -> "apitest.Result":
    try:
        if _SESSION not in config.stash:
            pairs = (each.partition("=") for each in _given(config, "settings"))
            config.stash[_SESSION] = apitest.Session(**{name.strip(): _value(text.strip()) for name, _, text in pairs})
            config.add_cleanup(config.stash[_SESSION].close)
        result = config.stash[_SESSION].check(line, **settings)
    except apitest.UsageError as error:
        raise pytest.fail.Exception(f"apitest: {error}", pytrace=False) from None
    if result.fails:
        pytest.fail(str(result), pytrace=False)
    if not result.passed:
        pytest.skip(str(result))
    return result


@pytest.fixture
def apitest_check(pytestconfig: pytest.Config) -> "Callable[..., apitest.Result]":
    """Checks a config line. The test fails if the case does, and is skipped if the case could not be checked."""
    return lambda line, **settings: _check(pytestconfig, line, **settings)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    wanted = any(map(file_path.match, _given(parent.config, "files")))
    return ConfigFile.from_parent(parent, path=file_path) if wanted else None


class ConfigFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from apitest.cases.sources import Sources, api_of, to_case, trimmed

        try:
            lines = {to_case(trimmed(line.text)).id: line for line in Sources([str(self.path)]).calls()}
        except apitest.UsageError as error:
            raise self.CollectError(f"apitest: {error}") from None
        for case_id, line in lines.items():
            text = trimmed(line.text)
            yield ConfigLine.from_parent(self, name=f"{api_of(text)}[{case_id}]", text=text, number=line.number)


class ConfigLine(pytest.Item):
    def __init__(self, *, text: str, number: int, **more: Any) -> None:
        super().__init__(**more)
        self._text, self._number = text, number

    def runtest(self) -> None:
        _check(self.config, self._text)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._number - 1, self.name
