"""What `apitest fuzz` finds and reaches.

python -m benchmarks.hunting rare fuzz|recorded|naive [FILE] [--without-feedback]    the 100 rare planted faults
python -m benchmarks.hunting findings RUN...        which of our findings these hunts met again
python -m benchmarks.hunting kernels FILE           the pairs of kernel and dtype that a file's lines launch
python -m benchmarks.hunting feedback GLOB N        what N cases meet, with feedback and without
python -m benchmarks.hunting speed GLOB N           a hunt beside its own lines from a file, and its memory
"""

import argparse
import importlib
import os
import statistics
import subprocess
import time
from collections import Counter, defaultdict, deque
from itertools import islice
from pathlib import Path

import psutil

import apitest
from apitest import catalog
from apitest.cases.printing import print_call
from apitest.cases.sources import Sources, to_case
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.generate import targets
from apitest.generate.fuzz import MOST_ELEMENTS, Fuzzer
from apitest.supervisor.here import runner_here
from benchmarks.kit import installation
from benchmarks.mutants import mutants
from scripts import findings

CASES_AN_API = 2000
FIRED = "a planted fault fired"


def judged(runner, lines):
    """A few at a time, so that a reader who has seen enough wastes little."""
    cases = map(to_case, lines)
    while left := list(islice(cases, 32)):
        while left:
            done = []
            runner.run(left, lambda case, outcome, died, done=done: done.append((case, outcome)))
            yield from (Result.of(case.id, case.line, case.api, outcome, None, "cpu") for case, outcome in done)
            left = left[len(done) :]


def hunted(runner, fuzzer):
    """The results of a hunt's rounds, with the delay of `Hunt` and no store."""
    pending, seen = deque([[], []]), set()
    for _ in range(10_000):
        for made, result in pending.popleft():
            fuzzer.learn(made, result)
        new = {line: made for call, made in fuzzer.round() if (line := print_call(call)) not in seen}
        seen |= new.keys()
        pending.append([])
        for result in judged(runner, new):
            pending[-1].append((new[result.case], result))
            yield result


def small_calls(file):
    by_api = defaultdict(list)
    for case in Sources([file]).cases() if file else ():
        if case.call and sum(each.numel for each in case.call.tensors()) <= MOST_ELEMENTS:
            by_api[case.api].append(case.call)
    return by_api


def rare(options):
    os.environ |= {"RARE_FAULTS": options.faults, "PYTHONPATH": f"{Path.cwd()}:{os.environ.get('PYTHONPATH', '')}"}
    faults, recorded, found = importlib.import_module(options.faults).FAULTS, small_calls(options.file), []
    with runner_here(Options(plugins=["benchmarks.planted.rare_plugin"], hunt=True, timeout=5), "cpu") as runner:
        for api, fault in faults.items():
            if options.only and api not in options.only:
                continue
            if options.method == "fuzz":
                results = hunted(runner, Fuzzer([api], {}, options.seed, not options.without_feedback))
            else:
                calls = recorded[api] if options.method == "recorded" else mutants(recorded[api], CASES_AN_API, 0)
                results = judged(runner, map(print_call, calls))
            hits = (
                at for at, each in enumerate(islice(results, CASES_AN_API), 1) if each.fails and FIRED in each.output
            )
            if at := next(hits, None):
                found.append(at)
            print(f"{at or 'missed':>6} {api}: {fault.when}", flush=True)
    print(
        f"{len(found)} of {len(options.only or faults)} found; in the median after {statistics.median_low(found)} cases"
    )


def met_again(options):
    """By the group's id, or by the verdict and the cause in another name of the same function."""

    def signature(result):
        entry = catalog.lookup(result.api)
        return entry and entry.function, result.verdict, result.message.partition("\n")[0][:60]

    met = [each for name in options.runs for each in apitest.read_run(name).results() if each.group]
    groups, signatures = {each.group for each in met}, set(map(signature, met))
    wanted = [each for each in map(findings.read, findings.paths()) if each.lines and "--subject" not in each.options]
    counts = Counter()
    with apitest.Session(devices="cpu", timeout=10) as session:
        for finding in wanted:
            results = [
                session.check(line, inputs="special" if "special" in finding.options else "normal")
                for line in finding.lines
            ]
            again = any(
                each.group in groups or (each.verdict != "pass" and signature(each) in signatures) for each in results
            )
            counts[again] += 1
            print("again " if again else "missed", finding.path.stem, flush=True)
    print(f"{counts[True]} of {counts.total()}")


def kernels(options):
    with runner_here(Options(hunt=True, timeout=10), "cpu") as runner:
        results = judged(runner, Sources([options.file]).texts())
        pairs = {tuple(launch[:2]) for each in results for launch in each.details.get("kernels", ())}
    print(f"{len({kernel for kernel, _ in pairs})} kernels, {len(pairs)} pairs")


def feedback(options):
    with runner_here(Options(hunt=True, timeout=5), "cpu") as runner:
        for learns in (True, False):
            fuzzer = Fuzzer(targets.chosen([options.glob], [], None), {}, options.seed, learns)
            results = list(islice(hunted(runner, fuzzer), options.cases))
            pairs = {tuple(launch[:2]) for each in results for launch in each.details.get("kernels", ())}
            groups, verdicts = {each.group for each in results if each.fails}, Counter(each.verdict for each in results)
            print(f"feedback {learns}: {len(pairs)} pairs, {len(groups)} failing groups, {dict(verdicts)}", flush=True)


def speed(options):
    def measured(*arguments):
        began, peak = time.monotonic(), 0
        process = psutil.Popen(
            site.command(*arguments), env=site.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        print(f"{' '.join(map(str, arguments))}: {time.monotonic() - began:.1f} s, {peak >> 20} MiB", flush=True)

    with installation() as site:
        measured("fuzz", "--api", options.glob, "--cases", options.cases // 10, "--name", "tenth")
        measured("fuzz", "--api", options.glob, "--cases", options.cases, "--name", "hunt")
        measured("run", site.write(site.results("hunt")), "--name", "file")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    commands = parser.add_subparsers(required=True)
    named = {"rare": rare, "findings": met_again, "kernels": kernels, "feedback": feedback, "speed": speed}
    parsers = {name: commands.add_parser(name) for name in named}
    for name, work in named.items():
        parsers[name].set_defaults(work=work)
    parsers["rare"].add_argument("method", choices=["fuzz", "recorded", "naive"])
    parsers["rare"].add_argument("file", nargs="?")
    parsers["rare"].add_argument("--faults", default="benchmarks.planted.rare_faults", metavar="MODULE")
    parsers["rare"].add_argument("--only", action="append", metavar="API")
    parsers["rare"].add_argument("--without-feedback", action="store_true")
    parsers["findings"].add_argument("runs", nargs="+")
    parsers["kernels"].add_argument("file")
    for name in ("feedback", "speed"):
        parsers[name].add_argument("glob")
        parsers[name].add_argument("cases", type=int)
    options = parser.parse_args()
    options.work(options)


if __name__ == "__main__":
    main()
