"""The file of --accuracy_manual_threshold_config."""

import math
import re
from contextlib import suppress
from pathlib import Path

import yaml

from apitest.compat.yaml_file import YamlFile

_KEY = "manual_threshold_config"
_ENTRY = "paddle.NAME: [atol, rtol]"
_API = re.compile(r"paddle(\.\w+)+", re.ASCII)


def read(path: Path) -> dict[str, list[float]]:
    file = YamlFile(path)
    whole = f"{_KEY}: {{{_ENTRY}}}"
    sections = file.mapping(file.root, whole)
    if _KEY not in sections:
        raise file.fault(file.root, f"{_KEY} is missing: write `{whole}`")
    for name, node in sections.items():
        if _API.fullmatch(name):
            raise file.fault(node, f"{name} stands outside {_KEY}: indent it")
    if sections[_KEY].tag == "tag:yaml.org,2002:null":
        return {}
    pairs = {}
    for api, node in file.mapping(sections[_KEY], _ENTRY).items():
        if not _API.fullmatch(api):
            raise file.fault(node, f"{api[:80]!r} is no API: write `{_ENTRY}`")
        if not isinstance(node, yaml.SequenceNode) or len(node.value) != 2:
            raise file.fault(node, f"{api} needs two numbers, as in [0.001, 0.01]")
        pairs[api] = [_tolerance(file, api, item) for item in node.value]
    return pairs


def _tolerance(file: YamlFile, api: str, node: yaml.Node) -> float:
    # Not by YAML's own rule, which takes 1e-3 for text.
    with suppress(TypeError, ValueError):
        if 0 <= (value := float(node.value)) < math.inf:
            return value
    found = repr(node.value[:40]) if isinstance(node, yaml.ScalarNode) else "a list or a mapping"
    raise file.fault(node, f"a tolerance of {api} must be a finite number, 0 or more; not {found}")
