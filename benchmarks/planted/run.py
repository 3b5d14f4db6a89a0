"""How many faults planted in Paddle does `apitest run` catch?

    python benchmarks/planted/run.py corpus/sample.txt

Each API gets each fault on one line that passes without it. A fault counts if it changed a result, and is caught
if that one line then fails.
"""

import argparse
import json
import os
import random
import runpy
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from apitest import catalog
from apitest.core.verdicts import FAILING

HERE = Path(__file__).parent
PLANTER = runpy.run_path(str(HERE / "sitecustomize.py"))


def verdicts(lines, folder, **planted):
    """Runs the real command, and gives the verdict of each line."""
    folder.mkdir()
    (folder / "lines.txt").write_text("\n".join(lines))
    environment = os.environ | planted | {"APITEST_HOME": str(folder)}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-m", "apitest"]

    def apitest(*arguments):
        done = subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True)
        if done.returncode == 2:
            sys.exit(done.stderr)
        return done.stdout

    apitest("run", str(folder / "lines.txt"), "--name", "planted", "--devices", "cpu", "--timeout", "60")
    rows = map(json.loads, apitest("results", "planted", "--format", "jsonl").splitlines())
    return {row["case"]: row["verdict"] for row in rows}


def api_of(line):
    return line.partition("(")[0]


def takes(fault, api):
    entry = catalog.lookup(api)
    if entry is None or entry.shape_only:  # any values are right for `empty`
        return False
    if fault in PLANTER["IN_PLACE_FAULTS"]:
        return bool(entry.overwritten)
    return not (entry.overwritten or entry.writes)


def trial(fault, lines, folder):
    """The verdicts of those lines, one an API, whose results the fault changed."""
    apis, log = folder.with_suffix(".apis"), folder.with_suffix(".log")
    apis.write_text("\n".join(map(api_of, lines)))
    log.touch()
    found = verdicts(lines, folder, PLANTED_FAULT=fault, PLANTED_APIS=str(apis), PLANTED_LOG=str(log))
    changed = set(log.read_text().split())
    return {line: found[line] for line in lines if api_of(line) in changed}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="chooses the lines")
    arguments = parser.parse_args()
    chooser = random.Random(arguments.seed)
    lines = [line for path in arguments.files for line in path.read_text().splitlines() if line.startswith("paddle.")]
    counts = {}
    with tempfile.TemporaryDirectory() as temporary:
        passing = defaultdict(list)
        for line, verdict in sorted(verdicts(lines, Path(temporary, "clean")).items()):
            if verdict == "pass":
                passing[api_of(line)].append(line)
        for number, fault in enumerate(PLANTER["FAULTS"]):
            chosen = [chooser.choice(own) for api, own in passing.items() if takes(fault, api)]
            found = trial(fault, chosen, Path(temporary, str(number))) if chosen else {}
            counts[fault] = (sum(verdict in FAILING for verdict in found.values()), len(found))
            for line, verdict in found.items():
                if verdict not in FAILING:
                    print(f"missed, {fault}: {verdict}: {line}", file=sys.stderr)
    counts["all"] = tuple(map(sum, zip(*counts.values(), strict=True)))
    print("| fault | changed a result | caught |\n|---|---|---|")
    for fault, (caught, planted) in counts.items():
        print(f"| {fault} | {planted} | {caught} ({caught / max(planted, 1):.1%}) |")


if __name__ == "__main__":
    main()
