"""Writes the script of every failing group of a run, and runs each in an environment that has no apitest.

    python -m benchmarks.repro RUN BARE_PYTHON FOLDER [--budget SECONDS] [--plain N] [--api GLOB]

BARE_PYTHON has Paddle, Torch and NumPy. To save their import, scripts are forked from one such interpreter; the
first N are also run as plain `python script.py`.
"""

import argparse
import json
import os
import runpy
import signal
import statistics
import subprocess
import sys
import traceback
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

_SECONDS = 60


def fork_each(paths: list[str]) -> None:
    """Runs under the bare interpreter. Prints each script's exit code."""
    assert find_spec("apitest") is None, "this environment has apitest"
    import torch  # noqa: F401, I001
    import paddle  # noqa: F401

    for path in paths:
        if not (pid := os.fork()):
            with Path(path).with_suffix(".log").open("w") as log:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            signal.alarm(_SECONDS)  # Paddle's crash handler can hang on a broken heap
            code = 0
            try:
                runpy.run_path(path, run_name="__main__")
            except SystemExit:
                pass
            except Exception:
                traceback.print_exc()
                code = 1
            sys.stdout.flush()
            os._exit(code)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


def shows(row: dict, code: int, log: str) -> bool:
    """A script that fails for a reason of its own, such as a NameError, shows nothing."""
    if row["verdict"] == "crash":
        return code < 0
    if row["verdict"] in ("mismatch", "unstable"):
        last = log.rpartition("\nAssertionError")
        return (
            code == 1
            and bool(last[1])
            and ("s are not " in last[2] or "Not equal" in last[2] or row["message"].split("\n")[0] in last[2])
        )
    return code == 1 and (row["verdict"] == "timeout" or row["message"][:40] in log)


def write_scripts(arguments: argparse.Namespace) -> list[dict]:
    from apitest.bugs.choosing import Target
    from apitest.bugs.groups import Groups
    from apitest.bugs.repro import reproduce, script_writer
    from apitest.cli.shared import connect
    from apitest.core import builds
    from apitest.store import results, runs
    from apitest.supervisor.here import runner_here

    database = connect()[1]
    with database.read() as conn:
        run = runs.named(conn, arguments.run)
    groups = Groups(results.read(database, run, results.Filter(failing=True, apis=arguments.api))).ranked()
    rows = []
    with runner_here(run.options, run.device_kind) as runner:
        for case in (group.smallest for group in groups if group.smallest.verdict != "bad_config"):
            target, companion = Target(case.case, run.options, stored=case), arguments.folder / f"{case.group}.npz"
            found = reproduce.reproduce(runner, target, arguments.budget, companion, builds.current())
            row = {"group": case.group, "api": case.api, "doubt": found.doubt, "trials": found.trials}
            if script := found.script:
                path, outcome = arguments.folder / f"{case.group}.py", script.fault.outcome
                path.write_text(text := script_writer.script(script))
                code = [line for line in text.splitlines() if line.strip()[:1] not in ("", "#")]
                row |= {"path": str(path), "sizes": reproduce.sizes(script), "lines": len(code), "npz": script.arrays}
                row |= {
                    "verdict": outcome.verdict,
                    "message": outcome.message,
                    "same": script.fault.group == case.group,
                }
            print(json.dumps({key: row[key] for key in row if key not in ("message", "path")}), flush=True)
            rows.append(row)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("python")
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--budget", type=float, default=60)
    parser.add_argument("--plain", type=int, default=5)
    parser.add_argument("--api", action="append", default=[])
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    groups = write_scripts(arguments)
    rows = [row for row in groups if "path" in row]
    bare = [arguments.python, "-I", "-W", "ignore"]
    codes = subprocess.check_output([*bare, __file__, "--fork", *(row["path"] for row in rows)], text=True).split()
    shown = []
    for row, code in zip(rows, map(int, codes), strict=True):
        if shows(row, code, Path(row["path"]).with_suffix(".log").read_text(errors="replace")):
            shown.append(row)
        else:
            print(f"not shown: {row['group']} {row['api']}, exit {code}")
    print(f"{len(shown)} of {len(groups)} groups show their fault: {dict(Counter(str(r['verdict']) for r in shown))}")
    plain = shown[:: max(1, len(shown) // arguments.plain)][: arguments.plain] if arguments.plain else []
    ends = [subprocess.run([*bare, row["path"]], capture_output=True, text=True, errors="replace") for row in plain]
    alone = sum(shows(row, end.returncode, end.stderr) for row, end in zip(plain, ends, strict=True))
    print(f"{alone} of {len(plain)} do so as a process of their own")
    columns = {"input elements before": [row["sizes"][0] for row in shown]}
    columns |= {"input elements after": [row["sizes"][1] for row in shown]}
    columns |= {"trials": [row["trials"] for row in shown], "lines of code": [row["lines"] for row in shown]}
    for name, values in columns.items():
        print(f"{name}: median {statistics.median(values):g}, most {max(values):,}, in all {sum(values):,}")
    print(
        f"{sum(row['npz'] for row in shown)} need an .npz file; {sum(not row['same'] for row in shown)} changed group"
    )


if __name__ == "__main__":
    fork_each(sys.argv[2:]) if sys.argv[1:2] == ["--fork"] else main()
