"""Reads a log folder as its users' scripts do."""

import csv
from collections import Counter


def lines(path):
    text = path.read_text() if path.exists() else ""
    assert not text or text.endswith("\n"), f"{path.name} ends in half a line"
    return text.split("\n")[:-1]


def classes(folder):
    return {path.stem.removeprefix("api_config_"): lines(path) for path in folder.glob("api_config_*.txt")}


def checkpoint(folder):
    return lines(folder / "checkpoint.txt")


def table(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def lay_out(folder, finished=None, **by_class):
    """A folder as PaddleAPITest might have left it."""
    folder.mkdir(exist_ok=True)
    named = {f"api_config_{name}.txt": listed for name, listed in by_class.items()}
    for name, listed in (named | ({} if finished is None else {"checkpoint.txt": finished})).items():
        (folder / name).write_text("".join(f"{line}\n" for line in listed))
    return folder


def assert_consistent(folder):
    """What holds at every moment. Returns each finished line's class."""
    found, finished = classes(folder), checkpoint(folder)
    assert all(listed == sorted(set(listed)) for listed in found.values())
    assert len(finished) == len(set(finished))
    homes = Counter(line for listed in found.values() for line in listed)
    assert [line for line in finished if homes[line] != 1] == []
    class_of = {line: name for name, listed in found.items() for line in listed}
    return {line: class_of[line] for line in finished}
