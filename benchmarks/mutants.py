"""Naive mutants of recorded lines, to measure the judgement on calls that nobody recorded.

python benchmarks/mutants.py make sample.txt --count 6000 --seed 1 [--api GLOB]... > mutants.txt
apitest run mutants.txt --name mutants
apitest results mutants --format jsonl | python benchmarks/mutants.py summary

A mutant differs from its line in one size, rank, dtype, number or flag. Nothing here knows the catalog.
"""

import argparse
import json
import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from apitest.cases.grammar import parse
from apitest.cases.model import ITEM_BYTES, Call, DType, TensorSpec
from apitest.cases.printing import case_id, print_call
from apitest.core.verdicts import FAILING

DTYPES = ("bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64")
DTYPES += ("complex64", "complex128")
UNJUDGED = ("unchecked", "reference_error", "bad_input")
# A tensor may grow to this many elements; one that has more already may not grow.
MOST_ELEMENTS = 100_000
# So many draws in a row that give nothing new mean that a kind has run out.
PATIENCE = 2000


def size(value, draw):
    if isinstance(value, TensorSpec) and value.shape and value.strides is None:
        shape = list(value.shape)
        at = draw.randrange(len(shape))
        shape[at] = draw.choice([0, 1, 2, 3, max(shape[at] - 1, 0), shape[at] + 1, 2 * shape[at]])
        return replace(value, shape=tuple(shape))


def rank(value, draw):
    if isinstance(value, TensorSpec) and value.strides is None:
        shape = list(value.shape)
        if shape and draw.random() < 0.5:
            del shape[draw.randrange(len(shape))]
        else:
            shape.insert(draw.randint(0, len(shape)), draw.choice([1, 2, 3]))
        return replace(value, shape=tuple(shape))


def dtype(value, draw):
    if isinstance(value, TensorSpec):
        return replace(value, dtype=draw.choice(DTYPES))
    if isinstance(value, DType):
        return DType("Dtype", draw.choice(DTYPES))
    if isinstance(value, str) and value in ITEM_BYTES:
        return draw.choice(DTYPES)


def number(value, draw):
    if type(value) is int:
        return draw.choice([0, 1, -1, 2, value - 1, value + 1, -value, 2 * value])
    if type(value) is float:
        return draw.choice([0.0, 1.0, -1.0, 0.5, value / 2, value + 1, -value, 2 * value])


def flag(value, draw):
    if type(value) is bool:
        return not value


# Each gives another value, or None for one that is not of its kind.
KINDS = (size, rank, dtype, number, flag)


def leaves(value):
    if isinstance(value, slice):
        value = (value.start, value.stop, value.step)
    return [leaf for each in value for leaf in leaves(each)] if isinstance(value, list | tuple) else [value]


def rebuilt(value, new):
    """The same nesting, with the leaves that the iterator `new` gives."""
    if isinstance(value, slice):
        return slice(next(new), next(new), next(new))
    return type(value)([rebuilt(each, new) for each in value]) if isinstance(value, list | tuple) else next(new)


def mutated(call, kind, draw):
    """None if the call has nothing of this kind, or would grow large."""
    arguments = (call.args, tuple(call.kwargs.values()))
    values = leaves(arguments)
    changes = [(at, new) for at, value in enumerate(values) if (new := kind(value, draw)) is not None]
    if not changes:
        return None
    at, new = draw.choice(changes)
    if new == values[at] or (isinstance(new, TensorSpec) and new.numel > max(MOST_ELEMENTS, values[at].numel)):
        return None
    values[at] = new
    args, named = rebuilt(arguments, iter(values))
    return Call(call.api, args, dict(zip(call.kwargs, named, strict=True)))


def mutants(calls, count, seed):
    """The kinds take turns. None is a line of the source, and none comes twice."""
    draw, known, kinds, made = random.Random(seed), {case_id(call) for call in calls}, list(KINDS), []
    while calls and kinds and len(made) < count:
        kind = kinds.pop(0)
        for _ in range(PATIENCE):
            mutant = mutated(draw.choice(calls), kind, draw)
            if mutant and case_id(mutant) not in known:
                known.add(case_id(mutant))
                made.append(mutant)
                kinds.append(kind)
                break
    return made


def make(options):
    calls = [parse(line) for line in options.file.read_text().splitlines() if line.startswith("paddle.")]
    calls = [call for call in calls if any(fnmatchcase(call.api, glob) for glob in options.api or "*")]
    made = mutants(calls, options.count, options.seed)
    print(*map(print_call, made), sep="\n")
    if len(made) < options.count:
        print(f"these lines have only {len(made):,} mutants", file=sys.stderr)


def summary(options):
    rows = [json.loads(line) for line in options.results]
    if not rows:
        sys.exit("there are no results to summarise")
    counts = Counter(row["verdict"] for row in rows)
    groups = defaultdict(list)
    for row in rows:
        groups[row["verdict"], row["group"]].append(row)
    for title, verdicts in (("Unjudged", UNJUDGED), ("Failing", FAILING)):
        listed = sorted((each for (verdict, _), each in groups.items() if verdict in verdicts), key=len, reverse=True)
        print(f"{title} groups: {len(listed)}")
        for each in listed:
            row = min(each, key=lambda row: len(row["case"]))
            print(f"{len(each):5} {row['verdict']} {row['group']} {row['case']}")
            print(f"        {' '.join(row['message'].split())[:200]}")
    unjudged = sum(counts[verdict] for verdict in UNJUDGED)
    print(f"{len(rows):,} cases:", ", ".join(f"{verdict} {count:,}" for verdict, count in counts.most_common()))
    print(f"{unjudged:,} ({unjudged / len(rows):.2%}) are {', '.join(UNJUDGED[:-1])} or {UNJUDGED[-1]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    making = commands.add_parser("make", help="print mutants of a file's lines")
    making.add_argument("file", type=Path)
    making.add_argument("--count", type=int, default=6000)
    making.add_argument("--seed", type=int, default=0)
    making.add_argument("--api", action="append", metavar="GLOB")
    making.set_defaults(command=make)
    summing = commands.add_parser("summary", help="summarise `apitest results RUN --format jsonl`")
    summing.add_argument("results", type=argparse.FileType(), nargs="?", default=sys.stdin)
    summing.set_defaults(command=summary)
    options = parser.parse_args()
    options.command(options)


if __name__ == "__main__":
    main()
