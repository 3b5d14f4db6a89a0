"""Which APIs reach each kernel, operator and Python file of a build; and the folder that keeps such maps."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

import msgspec

from apitest.core import files
from apitest.core.options import Options

_KEPT = 16
# The current folder may hold Paddle's source, which an executor does not import.
_WHERE_IS_PADDLE = (
    "import sys, importlib.util as it; sys.path[:] = filter(None, sys.path); "
    "print(it.find_spec('paddle').submodule_search_locations[0])"
)


class ApiMap(msgspec.Struct):
    """APIs are given by their place in `apis`."""

    apis: list[str]
    # By the name of a kernel or an operator.
    by_operator: dict[str, list[int]]
    # By the path of a file within Paddle's package.
    by_file: dict[str, list[int]]
    # Those that could neither be run nor read. They may reach anything.
    unseen: list[int]
    # The names of the catalog that the build lacks.
    absent: list[str]

    def named(self, places: Iterable[int]) -> set[str]:
        return {self.apis[place] for place in places}


def place_of(home: Path, program: str, build: str, options: Options, about: Sequence[str]) -> Path:
    """A rebuild need not change Paddle's commit, so the name also follows from the files that are installed."""
    paddle = subprocess.run([program, "-c", _WHERE_IS_PADDLE], capture_output=True, text=True, check=True)
    facts = [build, options.to_json(), about, *_stamps(paddle.stdout.strip()), *_stamps(Path(__file__).parents[1])]
    for spec in filter(None, (find_spec(plugin.partition(".")[0]) for plugin in options.plugins)):
        places = spec.submodule_search_locations or [spec.origin or ""]
        facts += [stamp for place in places for stamp in _stamps(place)]
    return home / "maps" / f"{blake2b(repr(facts).encode(), digest_size=10).hexdigest()}.json"


def _stamps(place: Path | str) -> Iterator[tuple[str, int, int]]:
    if os.path.isfile(place):  # noqa: PTH113
        facts = os.stat(place)  # noqa: PTH116
        yield str(place), facts.st_size, facts.st_mtime_ns
    for folder, folders, names in os.walk(place):
        folders[:] = sorted({*folders} - {"__pycache__", "include"})
        for name in sorted(names):
            with suppress(OSError):
                facts = os.stat(f"{folder}/{name}")  # noqa: PTH116
                yield f"{folder}/{name}", facts.st_size, facts.st_mtime_ns


def load(path: Path) -> ApiMap | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=ApiMap)
    return None


def save(path: Path, learned: ApiMap) -> None:
    with files.replacing(path) as stream:
        stream.write(msgspec.json.encode(learned).decode())
    with suppress(OSError):  # another command may be tidying too
        for old in sorted(path.parent.glob("*.json"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()
