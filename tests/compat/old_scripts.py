"""Reads a log folder as PaddleAPITest's own scripts do. It follows their description, and not our code."""

import hashlib
import re
from datetime import datetime
from types import SimpleNamespace

CLASSES = [
    "pass",
    "skip",
    "paddle_error",
    "paddle_accuracy",
    "paddle_bitwise",
    "paddle_cuda",
    "paddle_crash",
    "oom",
    "timeout",
    "torch_error",
    "config_input",
    "config_parse",
    "config_convert",
]
DIMENSIONS = [name + way for name in ("accuracy", "paddle_stable", "torch_stable") for way in ("", "_backward")]
_BLOCK = re.compile(
    r"(?P<id>[0-9a-f]{12}) \| (?P<time>[\d-]{10} [\d:]{8}\.\d{3}) \| Paddle (?P<version>\S+) \| GPU (?P<gpu>\d+) \| "
    r"PID \d+\n(?P<line>[^\n]+)\n(?P<text>.*)<<< CASE (?P=id) \| (?P<outcome>PASS|SKIP|FAIL) \| (?P<ms>\d+) ms\n\n",
    re.DOTALL,
)


def blocks(folder):
    """The last block of each line. Every block must be well formed."""
    found = {}
    for text in (folder / "log_inorder.log").read_text().split(">>> CASE ")[1:]:
        parts = _BLOCK.fullmatch(text)
        assert parts, text
        block = SimpleNamespace(**parts.groupdict())
        assert block.id == hashlib.sha1(block.line.encode()).hexdigest()[:12]
        datetime.strptime(block.time, "%Y-%m-%d %H:%M:%S.%f")
        found[block.line] = block
    return found


def known_classes(folder):
    """The class of each line that these scripts see."""
    paths = {name: folder / f"api_config_{name}.txt" for name in CLASSES}
    pairs = [(line, name) for name, path in paths.items() if path.exists() for line in path.read_text().splitlines()]
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def comparisons(folder):
    assert {path.name for path in (folder / "comp").iterdir()} <= set(DIMENSIONS)
    return {name: known_classes(folder / "comp" / name) for name in DIMENSIONS}


def outcomes(folder):
    """Of every line in any class file, which must have its block."""
    found = blocks(folder)
    lines = [line for path in folder.rglob("api_config_*.txt") for line in path.read_text().splitlines()]
    return {line: found[line].outcome for line in lines}
