"""Holds the catalog's references to the examples in Paddle's docstrings: a check that we did not write.

python benchmarks/docstring_examples.py [--api GLOB]... [--family GLOB]... [--plugin MODULE]...

Each docstring of a chosen API runs in a child process. For each call of a chosen API in it, the reference gets the same
values. It is held to the result that the docstring prints, and where there is none, to what Paddle returns.
The exit code is 1 if anything disagrees.
"""

import argparse
import ast
import contextlib
import multiprocessing
import os
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import numpy as np
import torch

from apitest import catalog
from apitest.cases.model import Call, DType, Place, TensorSpec
from apitest.cases.printing import case_id, print_call
from apitest.core.options import Options
from apitest.executor.checker import Checker

CHECKER = Checker(Options(backward=False), "cpu", lambda stage: None)

import paddle  # noqa: E402 (the checker imports it after Torch, and without its warnings)

from apitest.executor.sides.paddle import find  # noqa: E402

SECONDS = 120
NEEDS_MORE = re.compile(
    r"REQUIRES\((?!env:\s*CPU)|CUDA|['\"][gx]pu|\.cuda\b|distributed|fleet|subprocess|multiprocessing|DataLoader"
    r"|https?:|download|datasets|pretrained|\bopen\(|\.(save|load)\(|read_file|imwrite|\bos\.|(?<!disable_)static\b"
)
RANDOM = re.compile(r"rand|seed|uniform|normal\(|empty|\bnn\.[A-Z]")
PRINTED_TENSOR = re.compile(r"Tensor\(shape=\[([\d, ]*)\],(?:\s*\w+=[\w.]+(?:\(.*?\))?,?)*(.*?)(?=Tensor\(|\Z)", re.S)
REAL = r"(?:\d+\.?\d*(?:e[-+]?\d+)?|inf|nan)"
NUMBER = re.compile(rf"True|False|-?{REAL}(?:[-+]{REAL})?j?")
PRINTED, RETURNED = "agree with the printed result", "agree with what Paddle returns"
DISAGREE, UNJUDGED = "disagree", "have no verdict"


@dataclass
class Seen:
    """A call that an example made."""

    call: Call
    inputs: list
    # What it returned, flat: Paddle's objects, and their values at that moment.
    returned: list
    values: list
    # By the index of the output: the shape and the numbers that the docstring prints.
    printed: dict = field(default_factory=dict)


def examples(docstring):
    """Each block of a docstring as a list of [statement, printed text]."""
    for block in re.split(r"\.\. code-block::.*", docstring):
        steps, skipping, inside = [], False, False
        for line in map(str.strip, block.splitlines()):
            if directive := re.search(r"doctest: *([-+])SKIP", line):
                skipping = directive[1] == "+"
            if line.startswith(">>>"):
                if inside := not skipping:
                    steps.append([line[4:], ""])
            elif inside and line.startswith("...") and not steps[-1][1]:
                steps[-1][0] += "\n" + line[4:]
            elif inside and not skipping:
                steps[-1][1] += line + "\n" if line else ""
        if steps:
            yield steps


def flat(value):
    return [leaf for each in value for leaf in flat(each)] if isinstance(value, list | tuple) else [value]


def taken(value):
    return CHECKER.sides.subject.take(value)


def as_data(value, inputs):
    """An argument as a line holds it. Raises TypeError for what a line cannot hold."""
    if isinstance(value, paddle.Tensor):
        if (dense := taken(value)) is None:
            raise TypeError("a tensor without values")
        inputs.append(dense)
        return TensorSpec(tuple(dense.shape), str(dense.dtype).removeprefix("torch."))
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(as_data(each, inputs) for each in value)
    if isinstance(value, paddle.dtype):
        return DType("Dtype", str(value).removeprefix("paddle."))
    if isinstance(value, paddle.CPUPlace):
        return Place("cpu")
    if value is None or value is ... or type(value) in (bool, int, float, complex, str, slice):
        return value
    raise TypeError(type(value).__name__)


class Watched(ast.NodeTransformer):
    """Only the example's own calls are seen, not those that Paddle makes inside them."""

    def visit_Call(self, node):
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id == "super":
            return node
        return ast.Call(ast.Name("_watch", ast.Load()), [node.func, *node.args], node.keywords)


class Example:
    def __init__(self, apis):
        self.apis = apis
        self.seen = []
        self.shown = []

    def run(self, steps):
        names = {"_watch": self.watch, "print": lambda *values, **_: self.shown.extend(values), "paddle": paddle}
        for source, text in steps:
            self.shown.clear()
            tree = Watched().visit(ast.parse(source))
            if tree.body and isinstance(last := tree.body[-1], ast.Expr):
                last.value = ast.Call(ast.Name("print", ast.Load()), [last.value], [])
            exec(compile(ast.fix_missing_locations(tree), "<example>", "exec"), names)  # noqa: S102
            self.note(text)

    def watch(self, function, /, *args, **kwargs):
        owner = getattr(function, "__self__", None)
        bound = (owner,) if isinstance(owner, paddle.Tensor) else ()
        api = self.apis.get((bool(bound), id(getattr(paddle.Tensor, function.__name__, None) if bound else function)))
        inputs, call = [], None
        with contextlib.suppress(TypeError):
            call = api and Call(api, as_data(bound + args, inputs), {k: as_data(v, inputs) for k, v in kwargs.items()})
        result = function(*args, **kwargs)
        if call:
            self.seen.append(Seen(call, inputs, flat(result), [taken(each) for each in flat(result)]))
        return result

    def note(self, text):
        tensors = [each for each in flat(self.shown) if isinstance(each, paddle.Tensor)]
        texts = PRINTED_TENSOR.findall(text)
        for tensor, (shape, data) in zip(tensors, texts, strict=True) if len(tensors) == len(texts) else ():
            places = [(seen, at) for seen in self.seen for at, each in enumerate(seen.returned) if each is tensor]
            if places and tensor.is_dense() and "..." not in data:
                seen, at = places[-1]
                # Something else may have written to it since.
                if repr(seen.values[at].tolist()) == repr(taken(tensor).tolist()):
                    # Paddle pads its numbers, and closes each complex one in brackets.
                    numbers = NUMBER.findall(re.split(r"(?<!j)\)", data.replace(" ", ""))[0])
                    seen.printed[at] = ([int(size) for size in re.findall(r"\d+", shape)], numbers)


def reads_as(tensor, shape, numbers):
    """Whether a tensor has this printed form, as far as the digits go."""
    if not isinstance(tensor, torch.Tensor) or list(tensor.shape) != shape or tensor.numel() != len(numbers):
        return False
    expected = np.array([complex({"True": "1", "False": "0"}.get(each, each)) for each in numbers])
    digits = max(map(len, re.findall(r"\.(\d+)", " ".join(numbers))), default=0)
    relative = 1e-2 if tensor.dtype in (torch.float16, torch.bfloat16) else 2e-5
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    absolute = (10.0**-digits if digits > 1 else 0) + largest * relative / 20
    return np.allclose(tensor.to(torch.complex128).flatten().numpy(), expected, relative, absolute, equal_nan=True)


def judged(seen, random):
    """What the call counts as, and what is to be said of it."""
    case = CHECKER.draws(seen.call, case_id(seen.call)).case()
    if not hasattr(case, "inputs"):
        return UNJUDGED, case.message
    for item, value in zip(case.inputs, seen.inputs, strict=True):
        item.value = value
    if case.bound:  # whatever kept a domain from drawing, the values are here
        case.obstacle = None
    entry = case.entry
    paddle_agrees = {at: reads_as(seen.values[at], *printed) for at, printed in seen.printed.items()}
    # Random values differ between builds, and a property judge allows other answers than the reference's.
    binding = [at for at, agrees in paddle_agrees.items() if not (entry.judge if agrees else random)]
    if binding and not (entry.random or entry.shape_only):
        result = CHECKER.sides.reference.run(case, backward=False)
        if result.failure:
            return DISAGREE, f"the docstring prints a result, and the reference raises: {result.failure.message}"
        for at in binding:
            ours = result.outputs[at] if at < len(result.outputs) else None
            if ours is not catalog.kit.UNSPECIFIED and not reads_as(ours, *seen.printed[at]):
                shape, numbers = seen.printed[at]
                return DISAGREE, (
                    f"output {at} is not what the docstring prints{'' if paddle_agrees[at] else ', in Paddle either'}\n"
                    f"printed   {shape} {' '.join(numbers[:12])}\n"
                    f"reference {brief(ours)}\nPaddle    {brief(seen.values[at])}"
                )
        if len(binding) == len(seen.values):
            return PRINTED, ""
    outcome = CHECKER.passes.check(case)
    if outcome.verdict == "pass":
        return RETURNED, ""
    said = f"{outcome.verdict}: {outcome.message}"
    return UNJUDGED if outcome.verdict in ("unchecked", "unsupported") and "accepts" not in said else DISAGREE, said


def brief(value):
    if not isinstance(value, torch.Tensor):
        return repr(value)
    return f"{list(value.shape)} {' '.join(f'{each:.8g}' for each in value.flatten()[:12].tolist())}"


def child(steps, apis, pipe):
    example = Example(apis)
    silent = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silent, 1), os.dup2(silent, 2)
    paddle.seed(0), np.random.seed(0)
    try:
        example.run(steps)
        ending = "ran"
    except Exception:
        ending = "raised"
    random = any(RANDOM.search(source) for source, _ in steps)
    pipe.send((ending, [(seen.call.api, print_call(seen.call), *judged(seen, random)) for seen in example.seen]))


def in_child(steps, apis):
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=child, args=(steps, apis, theirs))
    process.start()
    theirs.close()
    try:
        return ours.recv() if ours.poll(SECONDS) else ("hung", [])
    except EOFError:
        return "died", []
    finally:
        process.kill()
        process.join()


def chosen(options):
    """The APIs by the functions that they stand for: (whether it is a method, its id)."""
    apis = {}
    names = [*catalog.entries(), *(f"paddle.Tensor.{name}" for name in dir(paddle.Tensor))]
    for api in [*names, *(f"{name}_" for name in names)]:
        entry, function = catalog.lookup(api), find(api)
        family = entry and entry.function.__module__.removeprefix("apitest.catalog.")
        filters = ((api, options.api), (family, options.family))
        if entry and callable(function) and all(any(fnmatchcase(x, g) for g in globs or "*") for x, globs in filters):
            apis.setdefault((api.startswith("paddle.Tensor."), id(function)), api)
    return apis


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--api", action="append", metavar="GLOB", help="such as 'paddle.fft.*'")
    parser.add_argument("--family", action="append", metavar="GLOB", help="a module of the catalog, such as 'nn.*'")
    parser.add_argument("--plugin", action="append", default=[], metavar="MODULE")
    options = parser.parse_args()
    for plugin in options.plugin:
        catalog.load_plugin(plugin)
    apis = chosen(options)
    docstrings = {find(api).__doc__ or "": api for api in reversed(apis.values())}
    endings, counts, checked = Counter(), Counter(), set()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for docstring, owner in sorted(docstrings.items(), key=lambda pair: pair[1]):
            for steps in examples(docstring):
                skipped = any(NEEDS_MORE.search(source) for source, _ in steps)
                ending, calls = ("were skipped", []) if skipped else in_child(steps, apis)
                endings[ending] += 1
                if ending not in ("ran", "were skipped"):
                    print(f"An example of {owner} {ending}.", flush=True)
                for api, line, kind, said in calls:
                    counts[kind] += 1
                    checked |= {api} if kind != UNJUDGED else set()
                    if said:
                        word = "DISAGREES" if kind == DISAGREE else "No verdict"
                        print(f"{word}, in {owner}: {line[:300]}", *said.splitlines()[:4], sep="\n    ", flush=True)
    for what, tally in (("examples", endings), (f"calls of {len(checked)} APIs", counts)):
        print(f"{tally.total():,} {what}:", ", ".join(f"{count:,} {kind}" for kind, count in tally.most_common()))
    sys.exit(1 if counts[DISAGREE] or not checked else 0)


if __name__ == "__main__":
    main()
