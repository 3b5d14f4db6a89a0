"""How many faults planted in Paddle does `apitest run` catch?

    python -m benchmarks.planted.run corpus/sample.txt [--fault NAME ...]

Each API that a fault applies to gets it on one line that passes without it. A fault counts if it changed a result, and
is caught if that one line then fails.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from apitest.cases.sources import api_of
from apitest.core.verdicts import FAILING
from benchmarks.planted.kinds import KINDS

HERE = Path(__file__).parent


def verdicts(lines, folder, options, fault="", apis=()):
    """Runs the real command. Gives the verdict of each line, and the APIs whose results the fault changed."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    for name, rows in ("lines.txt", lines), ("apis", apis), ("log", []):
        (folder / name).write_text("\n".join(rows))
    environment = os.environ | {"APITEST_HOME": str(folder), "PLANTED_FOLDER": str(folder), "PLANTED_FAULT": fault}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))

    def apitest(*arguments):
        command = [sys.executable, "-m", "apitest", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode == 2:
            sys.exit(done.stderr)
        return done.stdout

    apitest("run", str(folder / "lines.txt"), "--name", "planted", "--devices", "cpu", "--timeout", "5", *options)
    rows = map(json.loads, apitest("results", "planted", "--format", "jsonl").splitlines())
    return {row["case"]: row["verdict"] for row in rows}, set((folder / "log").read_text().split())


def passing(lines, folder, options=(), fault=""):
    found = verdicts(lines, folder, options, fault, sorted({*map(api_of, lines)}) if fault else ())[0]
    return sorted(line for line, verdict in found.items() if verdict == "pass")


def one_an_api(lines, chooser):
    by_api = defaultdict(list)
    for line in lines:
        by_api[api_of(line)].append(line)
    return [chooser.choice(own) for own in by_api.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="chooses the lines")
    parser.add_argument("--fault", action="append", choices=KINDS, help="only this kind")
    arguments = parser.parse_args()
    lines = [line for path in arguments.files for line in path.read_text().splitlines() if line.startswith("paddle.")]
    print("| fault | planted | changed a result | caught |\n|---|---:|---:|---:|")
    totals = [0, 0, 0]
    with tempfile.TemporaryDirectory() as folder:
        sound = passing(lines, folder)
        for fault in arguments.fault or KINDS:
            kind = KINDS[fault]
            chosen = one_an_api(kind.lines(sound), random.Random(f"{arguments.seed} {fault}"))
            if kind.control is not None:
                chosen = passing(chosen, folder, kind.options, kind.control)
            options = (*kind.options, *["--plugin", "shared_fault"] * kind.shared)
            found, changed = verdicts(chosen, folder, options, fault, [*map(api_of, chosen)])
            counted = {line: verdict for line, verdict in found.items() if api_of(line) in changed}
            missed = {line: verdict for line, verdict in counted.items() if verdict not in (kind.verdicts or FAILING)}
            for line, verdict in missed.items():
                print(f"missed, {fault}: {verdict}: {line}", file=sys.stderr)
            row = [len(found), len(counted), len(counted) - len(missed)]
            totals = [*map(sum, zip(totals, row, strict=True))]
            show(fault, *row)
    show("all", *totals)


def show(fault, planted, changed, caught):
    print(f"| {fault} | {planted:,} | {changed:,} | {caught:,} ({caught / max(changed, 1):.1%}) |", flush=True)


if __name__ == "__main__":
    main()
