"""Reads the YAML or JSON file that describes a workload, and refuses it before anything is fetched."""

import ast
import difflib
import glob
import json
import re
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

import fsspec
import msgspec
import yaml

from apitest.core import files, python_file
from apitest.core.errors import UsageError
from apitest.core.units import MIB
from apitest.workloads.spec import MODEL_LINK, Spec, public, shard_link

MAX_SPEC = 4 * MIB

_SIZES = ("memory", "host_memory", "disk", "cache", "unpack_limit")
_BYTES = {
    "b": 1,
    **{f"{prefix}b": 1000**power for power, prefix in enumerate("kmgt", 1)},
    **{f"{prefix}{tail}": 1024**power for power, prefix in enumerate("kmgt", 1) for tail in ("", "i", "ib")},
}
_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600}
_SETTINGS = [name for name in Spec.__struct_fields__ if name != "sandbox"]


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# YAML 1.1 takes 1e-3 for text, which is how everyone writes a learning rate.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+\Z"), list("-+.0123456789")
)


def load(path: Path, *, sandbox: bool = True) -> tuple[Spec, dict[str, str]]:
    """The spec, and the full URLs of those of its sources that carry a secret."""
    try:
        settings = _parse(path)
        links = _locate(settings, path.absolute().parent)
        _read_code(settings, path.absolute().parent)
        for name in _SIZES:
            _measure(settings, name, _BYTES, "a size with its unit, such as 512MiB or 4GiB")
        for name in ("timeout", "grace"):
            if isinstance(settings.get(name), str):
                _measure(settings, name, _SECONDS, "a time, such as 90, 30m or 2h")
        # Through JSON, so that what is checked is what will be stored.
        text = json.dumps({**settings, "sandbox": sandbox}, allow_nan=False, default=str)
        return msgspec.json.decode(text, type=Spec), links
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        # Its own text quotes the line, which may hold a signed URL.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{path}:{line}: {error.problem}") from None
    except (ValueError, TypeError, RecursionError, yaml.YAMLError) as error:
        raise UsageError(f"{path}: {' '.join(str(error).replace('$.', '').split())}") from None


def _refuse_if_vast(settings: dict[str, Any]) -> None:
    """YAML's aliases let a few lines stand for gigabytes."""
    waiting: list[Any] = [settings]
    size = 0
    while waiting:
        value = waiting.pop()
        size += 8 + (len(value) if isinstance(value, str | bytes | dict | list | tuple | set) else 0)
        if size > MAX_SPEC:
            raise ValueError(f"written out, the spec is larger than the limit of {MAX_SPEC // MIB} MiB")
        if isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, list | tuple | set):
            waiting += value


def _parse(path: Path) -> dict[str, Any]:
    text = files.read_text(path, MAX_SPEC)
    settings = json.loads(text) if path.suffix.lower() == ".json" else yaml.load(text, _Loader)
    if not isinstance(settings, dict) or not isinstance(settings.get("script"), str):
        raise ValueError("a spec is a mapping that names a script, as in `script: train.py`")
    _refuse_if_vast(settings)
    for name in settings:
        if name not in _SETTINGS:
            like = difflib.get_close_matches(str(name), _SETTINGS, 1)
            hint = f"did you mean {like[0]}?" if like else f"the settings are {', '.join(_SETTINGS)}"
            raise ValueError(f"there is no setting {name!r}: {hint}")
    return {name: value for name, value in settings.items() if value is not None}


def _measure(settings: dict[str, Any], name: str, units: dict[str, int], wanted: str) -> None:
    if name in settings:
        match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) *([a-z]+)", str(settings[name]).strip().lower())
        if not match or match[2] not in units:
            raise ValueError(f"{name} is {settings[name]!r}, but must be {wanted}")
        settings[name] = round(float(match[1]) * units[match[2]])


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _locate(settings: dict[str, Any], folder: Path) -> dict[str, str]:
    """Makes every path absolute, expands globs, and moves the secrets of URLs into the result."""
    sources = {}
    if "model" in settings:
        model = settings["model"] = _entry(settings["model"])
        if "source" in model:
            model["source"] = _existing(_absolute(model["source"], folder))
            sources[MODEL_LINK] = model
    settings["shards"] = [
        {**entry, "source": found}
        for entry in map(_entry, _listed(settings.get("shards", [])))
        for found in _matches(entry.get("source"), folder)
    ]
    sources |= {shard_link(index): entry for index, entry in enumerate(settings["shards"])}
    if "output" in settings:
        output = settings["output"] = _absolute(settings["output"], folder)
        if output != public(output) or output.lower().startswith("http"):
            raise ValueError("output must be a folder, or a URL such as s3://bucket/folder with no login")
    links = {}
    for name, entry in sources.items():
        if entry["source"] != public(entry["source"]):
            links[name], entry["source"] = entry["source"], public(entry["source"])
    return links


def _entry(value: Any) -> dict[str, Any]:
    return dict(value) if isinstance(value, dict) else {"source": value}


def _absolute(location: Any, folder: Path) -> str:
    if not isinstance(location, str) or not location.strip():
        raise ValueError("a model, shard or output must be given as a path or a URL")
    location = location.strip()
    if "://" not in location:
        return str((folder / Path(location).expanduser()).resolve())
    parts = urlsplit(location)
    if parts.scheme not in fsspec.available_protocols():
        raise ValueError(f"{parts.scheme}:// is no known kind of URL: use http(s)://, s3://, hf:// or a path")
    if parts.scheme.startswith("http") and (not parts.hostname or parts.port == 0):
        raise ValueError(f"{public(location)} names no host")
    return location


def _existing(location: str) -> str:
    if "://" not in location:
        Path(location).stat()
    return location


def _matches(pattern: Any, folder: Path) -> list[str]:
    location = _absolute(pattern, folder)
    if "://" in location or Path(location).is_file():
        return [location]
    inside = f"{glob.escape(location)}/*" if Path(location).is_dir() else str(Path(pattern).expanduser())
    found = [folder / name for name in glob.glob(inside, root_dir=folder, recursive=True)]  # noqa: PTH207
    shards = [str(path.absolute()) for path in found if path.is_file()]
    if not shards:
        raise ValueError(f"no shard is found at {location}")
    # Numbers go by value, so that part-2 comes before part-10.
    return sorted(shards, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))


def _read_code(settings: dict[str, Any], folder: Path) -> None:
    script = folder / Path(settings["script"]).expanduser()
    texts = {}
    imported: set[str] = set()
    for name in [script.name, *map(str, _listed(settings.get("files", [])))]:
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise ValueError(f"files must lie in or below the script's folder, and {name} does not")
        path = script.parent / name
        if path == script or path.suffix == ".py":
            texts[name] = python_file.source(path)
            imported |= _imports(ast.parse(texts[name]))
        else:
            texts[name] = files.read_text(path, python_file.MAX_BYTES)
    settings |= {"script": script.name, "files": texts}
    settings.setdefault("framework", "paddle" if "paddle" in imported else "torch")


def _imports(tree: ast.AST) -> set[str]:
    modules = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules.add(node.module or "")
    return {module.partition(".")[0] for module in modules}
