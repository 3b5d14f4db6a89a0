"""How many faults planted in layers, optimizers, second derivatives and one step of a chain are caught?

    python -m benchmarks.planted.programs tests/catalog/lines/*.txt PROGRAMS

PROGRAMS holds passing programs, such as those of `apitest fuzz --steps 8`. Each API gets each fault on one line
that passes without it. A fault counts if it changed a value. In a chain it is caught only if its own step is named.
"""

import argparse
import multiprocessing
import random
import sys
from functools import reduce
from unittest.mock import patch

import numpy as np
import paddle

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.cases.model import Program
from apitest.cases.sources import Sources
from apitest.catalog.kit.signature import Purpose
from apitest.core.options import Options
from apitest.core.verdicts import FAILING
from apitest.executor.checker import Checker

MOST_CHAINS = 400
FLOATS = (paddle.float32, paddle.float64)
changes = []


def is_float(x):
    return isinstance(x, paddle.Tensor) and x.is_dense() and x._is_initialized() and x.dtype in FLOATS and x.size


def scaled(x, factor):
    values = x.numpy()
    changes.append(bool((np.isfinite(values) & (abs(values) > 1e-30)).any()))
    return paddle.to_tensor(np.asarray(values * factor, values.dtype))


class Scaling(paddle.autograd.PyLayer):
    """Scales what passes through it: the value, its gradient, or what a second backward pass sends through that."""

    @staticmethod
    def forward(context, x, factors):
        context.later = factors[1:]
        return paddle.to_tensor(x.numpy()) if factors[0] == 1 else scaled(x, factors[0])

    @staticmethod
    def backward(context, gradient):
        return Scaling.apply(gradient, context.later) if context.later else gradient


def through(value, *factors):
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(through(each, *factors) for each in value)
    return Scaling.apply(value, factors) if is_float(value) else value


def owner_and_name(api):
    *path, name = api.split(".")[1:]
    return reduce(getattr, path, paddle), name


def replacing(api, faulty):
    """Only the outermost call is wrong, since one API may be written with itself."""
    owner, name = owner_and_name(api)
    sound, running = getattr(owner, name), []

    def wrapper(*args, **kwargs):
        if running or not (name in ("forward", "step") or sys._getframe(1).f_globals["__name__"].startswith("apitest")):
            return sound(*args, **kwargs)
        running.append(True)
        try:
            return faulty(sound, *args, **kwargs)
        finally:
            running.pop()

    wrapper.__doc__ = sound.__doc__
    return patch.object(owner, name, wrapper)


def output(sound, *args, **kwargs):
    return through(sound(*args, **kwargs), 1.001)


def output_in_evaluation(sound, layer, *args, **kwargs):
    return through(sound(layer, *args, **kwargs), 1 if layer.training else 1.001)


def input_gradient(sound, *args, **kwargs):
    return sound(*through(args, 1, 1.004), **kwargs)


def second_gradient(sound, *args, **kwargs):
    return sound(*through(args, 1, 1, 1.004), **kwargs)


def parameter_gradient(sound, layer, *args, **kwargs):
    def steeper(gradient):
        return scaled(gradient, 1.004)

    tracked = [each for each in layer.parameters() if is_float(each) and not each.stop_gradient]
    if tracked and not hasattr(layer, "planted"):
        layer.planted = tracked[-1].register_hook(steeper)
    return sound(layer, *args, **kwargs)


def running_statistics(sound, layer, *args, **kwargs):
    buffers = [each for each in layer.state_dict().values() if is_float(each) and each.stop_gradient]
    return _moved_further(buffers[-1:], 1.01, lambda: sound(layer, *args, **kwargs))


def longer_step(sound, optimizer, *args):
    return _moved_further(optimizer._parameter_list, 1.001, lambda: sound(optimizer, *args))


def longer_later_step(sound, optimizer, *args):
    optimizer.taken = getattr(optimizer, "taken", 0) + 1
    moving = optimizer._parameter_list[-1:] if optimizer.taken == 4 else []
    return _moved_further(moving, 1.01, lambda: sound(optimizer, *args))


def _moved_further(tensors, factor, move):
    before = [each.numpy().copy() for each in tensors]
    result = move()
    for tensor, old in zip(tensors, before, strict=True):
        new = tensor.numpy()
        changes.append(bool((new != old).any()))
        tensor.get_tensor().set(np.asarray(old + (new - old) * factor, old.dtype), paddle.CPUPlace())
    return result


def purpose(case):
    entry = catalog.entry_for(case.call)
    return entry and entry.usage and entry.usage.purpose


def forked(work):
    """None if it dies."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=lambda: theirs.send(work()))
    child.start()
    theirs.close()
    try:
        return ours.recv()
    except EOFError:
        return None
    finally:
        child.join()


def planted(checker, case, api, fault):
    """The outcome, or None if the fault changed nothing or the planting itself killed Paddle."""

    def work():
        with replacing(api, fault):
            outcome = checker.run(case.call, case.id)
        return outcome if any(changes) else None

    return forked(work)


def one_an_api(checker, cases):
    chosen = {}
    for case in cases:
        if case.api not in chosen and forked(lambda: checker.run(case.call, case.id).verdict) == "pass":  # noqa: B023
            chosen[case.api] = case
    return list(chosen.values())


def in_calls(checker, cases, suffix, fault):
    for case in cases:
        if outcome := planted(checker, case, case.api + suffix, fault):
            yield case, outcome, outcome.verdict in FAILING


def in_chains(checker, programs, fault):
    chooser = random.Random(0)
    for case in programs:
        steps = case.call.args
        functions = [catalog.entry_for(step) for step in steps]
        # A copy in the place of a view or of a target would be a second fault.
        places = [
            at
            for at, entry in enumerate(functions)
            if not (entry.usage or entry.view or entry.conditions or entry.overwritten or entry.writes)
            and [each.function for each in functions].count(entry.function) == 1
        ]
        if places and (outcome := planted(checker, case, steps[at := chooser.choice(places)].api, fault)):
            yield case, outcome, outcome.verdict in FAILING and outcome.details.get("step") == at + 1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--only", default="", metavar="WORDS", help="only the faults with these words")
    options = parser.parse_args()
    cases = [case for case in Sources(options.files).cases() if case.call and " # " not in case.line]
    first, second = (Checker(Options(order=order), "cpu", lambda stage: None) for order in (1, 2))
    # What the first case imports and caches would otherwise be paid for in each fork.
    second.run(parse('paddle.tanh(Tensor([3],"float32"))'), "")
    chains = [case for case in cases if isinstance(case.call, Program)]
    chains = random.Random(0).sample(chains, min(MOST_CHAINS, len(chains)))
    layers, optimizers = (
        one_an_api(first, [case for case in cases if purpose(case) is each])
        for each in (Purpose.LAYER, Purpose.OPTIMIZER)
    )
    plain = [case for case in cases if (entry := catalog.entry_for(case.call)) and not entry.usage]
    plain = [case for case in plain if not ((entry := catalog.entry_for(case.call)).overwritten or entry.writes)]
    kinds = {
        "a layer's output, off by 0.1%": in_calls(first, layers, ".forward", output),
        "the same in evaluation only": in_calls(first, layers, ".forward", output_in_evaluation),
        "a parameter's gradient, off by 0.4%": in_calls(first, layers, ".forward", parameter_gradient),
        "a running statistic, moved 1% too far": in_calls(first, layers, ".forward", running_statistics),
        "an optimizer's steps, 0.1% too long": in_calls(first, optimizers, ".step", longer_step),
        "its fourth step, 1% too long": in_calls(first, optimizers, ".step", longer_later_step),
        "a second gradient, off by 0.4%": in_calls(second, one_an_api(second, plain), "", second_gradient),
        "a step's output, off by 0.1%": in_chains(first, chains, output),
        "a step's gradient, off by 0.4%": in_chains(first, chains, input_gradient),
    }
    print("| fault | changed a value | caught |\n|---|---:|---:|")
    for name in (name for name in kinds if options.only in name):
        trials = list(kinds[name])
        for case, outcome, _ in (each for each in trials if not each[2]):
            print(f"missed, {name}: {outcome.verdict} {outcome.details.get('step', '')}: {case.line}", file=sys.stderr)
        caught = sum(each[2] for each in trials)
        print(f"| {name} | {len(trials):,} | {caught:,} ({caught / max(len(trials), 1):.1%}) |", flush=True)


if __name__ == "__main__":
    main()
