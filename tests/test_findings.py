"""Each finding fails as it says, in plain Paddle and under `apitest run`, until Paddle is fixed."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from scripts import findings
from tests.support.site import Site

each_finding = pytest.mark.parametrize("path", findings.paths(), ids=lambda path: path.stem)
HEADER = 'Severity: wrong\nLine: paddle.abs(Tensor([2],"float32"))\nSource: the documentation.'
OF_MEMORY = ("crash", "invalid-crash", "not-refused")
TRIES = 6

# Scripts that show how the runner tells a fault from a slip: the severity and any more keys, the code, the state.
SAMPLES = {
    "wrong_value": ("wrong", "assert paddle.ones([]) == 2", "open"),
    "right_value": ("wrong", "assert paddle.ones([]) == 1", "fixed"),
    "other_machine": ("crash\nOnly: on other CPUs.", "pass", "not shown here"),
    "unknown_name": ("wrong", "assert x == 2", "broken"),
    "bad_syntax": ("wrong", "assert (", "broken"),
    "paddles_own_assertion": ("wrong", "bool(paddle.ones([2]))", "broken"),
    "death_not_stated": ("wrong", "os.abort()", "broken"),
    "death": ("crash", "os.abort()", "open"),
    "quiet_exit": ("invalid-crash", "os._exit(0)", "open"),
    "exception_for_a_crash": ("crash", "paddle.ones([2]).reshape([3])", "broken"),
    "refusal": ("refused", "paddle.ones([2]).reshape([3])", "open"),
    "other_refusal": ("refused\nRaises: no kernel", "paddle.ones([2]).reshape([3])", "broken"),
    "wrong_keyword": ("refused", "paddle.nn.functional.relu6(paddle.ones([2]), nonsense=1)", "broken"),
    "unknown_api": ("refused", "paddle.nonsense()", "broken"),
}


def script(folder, name, header, code=""):
    path = folder / f"{name}.py"
    path.write_text(f'"""A title.\n\n{header}\n"""\nimport os\nimport paddle\n{code}\n')
    return path


def is_quick(finding, line):
    elements = sum(tensor.numel for tensor in parse(line).tensors())
    return os.environ.get("ALL_FINDINGS") == "1" or (elements <= 100_000 and "--timeout" not in finding.options)


def run_scripts(paths):
    command = [sys.executable, "-m", "scripts.findings", "--json", *paths]
    done = subprocess.run(command, cwd=findings.FOLDER.parent, capture_output=True, text=True)
    rows = [json.loads(row) for row in done.stdout.splitlines()]
    assert len(rows) == len(paths), done.stderr
    return {row["name"]: row for row in rows}


def shows(finding, row):
    # A call that is not refused may read or write memory that is not its own. Whether it then dies is chance.
    lives = finding.severity in ("not-refused", "invalid-crash") and row["verdict"] == "not_refused"
    return (row["fails"] or lives) and row["verdict"] != "bad_config"


def run_lines(folder, options, lines):
    """What a stray read finds may also look right, or trip a later check. So such a line gets more than one try."""
    rows = {}
    with closing(Site(folder)) as site:
        for name in map(str, range(TRIES)):
            site("run", site.write(lines), "--name", name, "--devices", "cpu", "--timeout", 10, *options, timeout=600)
            by_id = {row["id"]: row for row in site.results(name).values()}
            rows |= {line: by_id[case_id(parse(line))] for line in lines}
            lines = {line: of for line, of in lines.items() if of.severity in OF_MEMORY and not shows(of, rows[line])}
            if not lines:
                break
    return rows


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """The scripts, and one run for each set of options. They go on side by side, since each waits for its imports."""
    folder = tmp_path_factory.mktemp("samples")
    samples = [script(folder, name, HEADER.replace("wrong", keys), code) for name, (keys, code, _) in SAMPLES.items()]
    batches = defaultdict(dict)
    for path in findings.paths():
        with suppress(ValueError, SyntaxError):  # A bad header or line fails its own test, and no other.
            finding = findings.read(path)
            batches[finding.options] |= {line: finding for line in finding.lines if is_quick(finding, line)}
    with ThreadPoolExecutor(3) as pool:
        scripts = pool.submit(run_scripts, findings.paths() + samples)
        runs = {
            options: pool.submit(run_lines, tmp_path_factory.mktemp("site"), options, lines)
            for options, lines in batches.items()
            if lines
        }
    return scripts.result(), {options: run.result() for options, run in runs.items()}


@each_finding
def test_a_finding_fails_as_it_says_until_it_is_fixed(path, started):
    scripts, runs = started
    finding, result = findings.read(path), scripts[path.stem]
    quick = [line for line in finding.lines if is_quick(finding, line)]
    if result["state"] == "fixed":
        pytest.xfail("fixed in this build of Paddle")
    if result["state"] == "not shown here":
        pytest.skip(result["seen"])
    assert result["state"] == "open", result["seen"]
    for line in quick:
        row = runs[finding.options][line]
        assert shows(finding, row), f"{line} is {row['verdict']}: {row['message']}"


@pytest.mark.parametrize("name", SAMPLES)
def test_the_runner_tells_a_fault_from_a_slip_of_the_script(name, started):
    result = started[0][name]
    assert result["state"] == SAMPLES[name][2], result["seen"]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("wrong", "bad", "Severity must be"),
        ("wrong", "wrong\nClass: minor", "Class must be"),
        ("wrong", "wrong\nSeverity: crash", "given twice"),
        ("wrong", "wrong\nReported: yes", "the number of"),
        ("wrong", "wrong\nRaises: ValueError", "for refused and crash"),
        ("Source", "Reason", "'Reason' is no key"),
        ("\nSource: the documentation.", "", "Source is missing"),
        ('paddle.abs(Tensor([2],"float32"))', "none", "gives a reason"),
    ],
)
def test_a_header_that_breaks_the_format_is_refused(old, new, complaint, tmp_path):
    with pytest.raises(ValueError, match=complaint):
        findings.read(script(tmp_path, "sample", HEADER.replace(old, new)))


def test_the_table_is_current():
    written = findings.readme([findings.read(path) for path in findings.paths()])
    assert findings.README.read_text() == written, "run python -m scripts.findings --table"
