"""Runs the scripts in findings/, says which are still open, and writes the table in findings/README.md.

Usage: python -m scripts.findings [--table | --json] [FILE...]
"""

import argparse
import ast
import json
import multiprocessing
import os
import re
import resource
import runpy
import shlex
import signal
import sys
import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal

FOLDER = Path(__file__).parent.parent / "findings"
README = FOLDER / "README.md"
TABLE_STARTS = "<!-- The rest is written by `python -m scripts.findings`. -->\n"
SEVERITIES = ("crash", "wrong", "invalid-crash", "refused", "special", "precision", "not-refused")
CLASSES = ("trivial", "convention")
SECONDS = 30.0

_KEYS = ("Severity", "Class", "Reported", "Line", "Options", "Raises", "Only", "Source")
_BAD_ARGUMENTS = re.compile(r"unexpected keyword|positional argument|multiple values for|required keyword")

State = Literal["open", "fixed", "not shown here", "broken"]


@dataclass(frozen=True)
class Finding:
    path: Path
    title: str
    severity: str
    class_: str
    reported: str
    lines: tuple[str, ...]
    options: tuple[str, ...]
    raises: str
    only: str

    @property
    def group(self) -> str:
        """The column that it is counted in."""
        return "reported" if self.reported else self.class_ or "found"


def paths() -> list[Path]:
    return sorted(FOLDER.glob("*.py"))


def read(path: Path) -> Finding:
    """Raises ValueError if the header is not in the format that findings/README.md gives."""

    def require(holds: object, rule: str) -> None:
        if not holds:
            raise ValueError(f"{path.name}: {rule}")

    title, _, header = (ast.get_docstring(ast.parse(path.read_text(), path), clean=False) or "").partition("\n\n")
    require(title and header, "the docstring needs a title, an empty line and a header")
    fields: dict[str, list[str]] = {}
    for row in re.split(r"\n(?=[A-Z][a-z]+: )", header.strip()):
        key, _, value = " ".join(row.split()).partition(": ")
        require(key in _KEYS and value, f"{key!r} is no key with a value; the keys are {', '.join(_KEYS)}")
        require(key == "Line" or key not in fields, f"{key} is given twice")
        fields.setdefault(key, []).append(value)
    for key in ("Severity", "Line", "Source"):
        require(key in fields, f"{key} is missing")
    lines = fields.pop("Line")
    one = dict.fromkeys(_KEYS, "") | {key: values[0] for key, values in fields.items()}
    require(one["Severity"] in SEVERITIES, f"Severity must be one of {', '.join(SEVERITIES)}")
    require(one["Class"] in ("", *CLASSES), f"Class must be one of {', '.join(CLASSES)}")
    require(re.fullmatch(r"\d*", one["Reported"]), "Reported must be the number of Paddle's issue")
    require(not one["Raises"] or one["Severity"] in ("refused", "crash"), "Raises is for refused and crash")
    if any(line.startswith("none") for line in lines):
        require(len(lines) == 1 and re.match(r"none\W+\w", lines[0]), "'Line: none' stands alone, and gives a reason")
        lines = []
    return Finding(
        path=path,
        title=" ".join(title.split()),
        severity=one["Severity"],
        class_=one["Class"],
        reported=one["Reported"],
        lines=tuple(lines),
        options=tuple(shlex.split(one["Options"])),
        raises=one["Raises"],
        only=one["Only"],
    )


def _is_stated_fault(finding: Finding, error: BaseException) -> bool:
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    in_paddle = any(name.startswith(sys.modules["paddle"].__path__[0] + os.sep) for name in files)
    if finding.raises:
        return finding.raises in " ".join(f"{type(error).__name__}: {error}".split())
    if finding.severity != "refused":
        return isinstance(error, AssertionError) and not in_paddle
    if _BAD_ARGUMENTS.search(str(error)) and isinstance(error, TypeError):
        return False
    return in_paddle or not isinstance(error, NameError | AttributeError | ImportError | SyntaxError)


def _run_here(finding: Finding, parent: Connection) -> None:
    os.setpgid(0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    try:
        runpy.run_path(str(finding.path), run_name="__main__")
    except BaseException as error:
        said = " ".join(f"{type(error).__name__}: {error}".split())[:500]
        parent.send(("open" if _is_stated_fault(finding, error) else "broken", said))
    else:
        parent.send(("not shown here", f"only {finding.only}") if finding.only else ("fixed", ""))


def run(finding: Finding, seconds: float = SECONDS) -> tuple[State, str]:
    """Runs a script in a fork of this process, and returns its state with what was seen."""
    # Imported before the fork, so that each script finds them loaded.
    import numpy.testing  # noqa: F401
    import paddle

    paddle.disable_signal_handler()
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe(duplex=False)
    child = forking.Process(target=_run_here, args=(finding, theirs))
    child.start()
    theirs.close()
    state: State = "open" if finding.severity in ("crash", "invalid-crash") else "broken"
    try:
        return ours.recv() if ours.poll(seconds) else (state, f"it did not end in {seconds:g} s")
    except EOFError:
        child.join()
        code = child.exitcode or 0
        if finding.only and code == -signal.SIGILL and state == "broken":
            return "not shown here", f"only {finding.only}"
        return state, f"it died of {signal.Signals(-code).name}" if code < 0 else f"its process was ended with {code}"
    finally:
        assert child.pid
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.join()
        ours.close()


def readme(findings: list[Finding]) -> str:
    """The page as it should be. It rests on the headers alone, so that it is the same with any build of Paddle."""
    groups = ("found", "reported", *CLASSES)
    totals = Counter(finding.group for finding in findings)
    counts = Counter((finding.severity, finding.group) for finding in findings)
    with_lines = sum(finding.group == "found" and bool(finding.lines) for finding in findings)
    rows = [
        f"**{totals['found']} faults were found here and are worth fixing**, {with_lines} of them with a config line.",
        f"Users reported {totals['reported']} more first. Another {totals['trivial']} are trivial, and "
        f"{totals['convention']} are conventions.",
        "",
        "| severity | found | reported first | trivial | convention |",
        "|---|---|---|---|---|",
        *(
            f"| {severity} | {' | '.join(str(counts[severity, group]) for group in groups)} |"
            for severity in SEVERITIES
        ),
        "",
        "| finding | severity | class | fault |",
        "|---|---|---|---|",
    ]
    for finding in sorted(findings, key=lambda one: (groups.index(one.group), SEVERITIES.index(one.severity))):
        label = f"reported: {finding.reported}" if finding.reported else finding.class_
        title = re.sub(r"([|*<\[]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", finding.title)
        rows.append(f"| [{finding.path.stem}]({finding.path.name}) | {finding.severity} | {label} | {title} |")
    return README.read_text().partition(TABLE_STARTS)[0] + TABLE_STARTS + "\n" + "\n".join(rows) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description="Says which findings are still open. Exits with 1 if one is broken.")
    parser.add_argument("files", nargs="*", type=Path, help="run only these, and leave the table alone")
    parser.add_argument("--table", action="store_true", help="only write the table")
    parser.add_argument("--json", action="store_true", help="print one object a finding, and leave the table alone")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="the time limit of one script")
    arguments = parser.parse_args()
    if not arguments.files and not arguments.json:
        README.write_text(readme([read(path) for path in paths()]))
    if arguments.table:
        return 0
    totals: Counter[State] = Counter()
    state: State
    for path in arguments.files or paths():
        try:
            finding = read(path)
        except (ValueError, SyntaxError) as error:
            state, seen = "broken", str(error)
        else:
            state, seen = run(finding, arguments.seconds)
        totals[state] += 1
        text = f"{state:6} {path.stem}" + (f": {seen}" if seen and state != "open" else "")
        print(json.dumps({"name": path.stem, "state": state, "seen": seen}) if arguments.json else text, flush=True)
    print(", ".join(f"{count} {state}" for state, count in totals.most_common()), file=sys.stderr)
    return 1 if totals["broken"] else 0


if __name__ == "__main__":
    sys.exit(main())
