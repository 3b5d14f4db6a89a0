"""Each waiver in the catalog gives its reason, and a line in lines/ shows that it is needed.

`no_grad` is needed where Paddle gives no gradient and the reference would. Any gradient that Paddle does give must be
judged: a wrong one is a finding. `held_as_float32` is needed where a value that float32 cannot hold passes only with
it. `unshared` is needed where the shared entry would blame a call of the other form.
An API whose lines are all `unsupported` on the CPU needs only the reason.
"""

import re
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.cases.model import DType, TensorSpec
from apitest.cases.printing import case_id, print_call
from apitest.catalog import kit
from apitest.catalog.kit import registry
from apitest.catalog.kit.signature import Purpose, Unbound
from apitest.catalog.kit.waivers import OPTIONS, WHOLE
from apitest.core.options import Options
from apitest.core.verdicts import FAILING
from apitest.executor.checker import Checker

# What a line can show. Any other text is a complaint.
NEEDED, IDLE, NO_KERNEL = "needed", "idle", "no kernel"
SAYS_IT_HAS_NONE = re.compile(r"(?i)stop_gradient|not (be )?differentiable|(not|n't) (support|implement|have).*grad")
# Just under half of float32's last place, so that it is rounded away.
LOST_IN_FLOAT32 = 1 + 2.9e-8


@cache
def checker():
    # With swept inputs, some lines fail for a reason that no waiver bears on.
    return Checker(Options(judge=1), "cpu", lambda stage: None)


def judged(call):
    print(print_call(call), flush=True)  # with -s, the last of these names a line that kills the process
    return checker().run(call, case_id(call))


def told(call, outcome):
    return f"{print_call(call)} is `{outcome.verdict}`: {outcome.message.splitlines()[0][:150]}"


@cache
def recorded_calls():
    """Lines that are meant to crash, to be invalid or to have special inputs, show nothing here."""
    lines = [line for path in Path(__file__).with_name("lines").glob("*.txt") for line in path.read_text().splitlines()]
    return [
        parse(line)
        for line in lines
        if line.startswith("paddle.") and not re.search(r" # [^(]*(special|crash|invalid|not_refused|unstable)", line)
    ]


@contextmanager
def changed(entries, change):
    try:
        with patch.dict(registry.ENTRIES, {entry.api: change(entry) for entry in entries}):
            catalog.lookup.cache_clear()
            yield
    finally:
        catalog.lookup.cache_clear()


def less(option, name):
    return lambda entry: replace(entry, **{option: tuple(each for each in getattr(entry, option) if each != name)})


def calls_of(entries, calls):
    """Those of the APIs themselves, and of the forms that share them."""
    return [call for call in calls if (found := catalog.entry_for(call)) and found.function is entries[0].function]


def no_grad(entries, name, calls):
    for call in calls_of(entries, calls):
        case = checker().draws(call, case_id(call)).case()
        floats = {item.parameter for item in getattr(case, "inputs", ()) if kit.inexact(item.value.dtype)}
        if not floats:
            continue
        waived = floats if case.entry.no_grad is True else floats & {*(case.entry.no_grad or ())}
        # An optimizer's drawn gradients are all alike.
        alike = case.state.keys() if case.purpose is Purpose.OPTIMIZER else set()
        asked = sorted(waived - alike if name == WHOLE else waived & {name})
        verdict = judged(call).verdict if asked else None
        if verdict == "unsupported":
            yield NO_KERNEL
        for parameter in asked if verdict == "pass" else ():
            with changed(entries, tracking(parameter, waived)):
                yield with_gradient(call, parameter)


def tracking(parameter, waived):
    def change(entry):
        conditions = {option: rule for option, rule in entry.conditions.items() if option != "no_grad"}
        return replace(entry, no_grad=tuple(waived - {parameter}), conditions=conditions)

    return change


def with_gradient(call, parameter):
    outcome = judged(call)
    case = checker().draws(call, case_id(call)).case()
    result = checker().sides.subject.run(case)
    given = [
        gradient
        for item in case.inputs
        if item.parameter == parameter and (gradient := result.gradients.get(item.index)) is not None
        if not (parameter in case.entry.writes and only_handed_back(case, result, item))
    ]
    if outcome.verdict == "pass":
        real = any(each.any() for each in given)
        return f"it hides a right gradient of {parameter}: {print_call(call)}" if real else IDLE
    if result.failure:
        has_none = outcome.verdict == "unsupported" or SAYS_IT_HAS_NONE.search(result.failure.message)
    else:
        has_none = not given and (outcome.verdict != "mismatch" or "gradient" in outcome.message)
    return NEEDED if has_none else f"it hides a disagreement on {parameter}: {told(call, outcome)}"


def only_handed_back(case, result, item):
    """Paddle records nothing when it updates a buffer, so what was fed for the new value comes back as it is."""
    fed = [each for at, each in case.fed.items() if result.outputs[at].equal(result.changed[item.index])]
    return bool(fed) and any(result.gradients[item.index].allclose(each, rtol=1e-2) for each in (*fed, sum(fed)))


def held_as_float32(entries, name, calls):
    for written in calls_of(entries, calls):
        for call in with_fine_values(written, name):
            verdict = judged(call).verdict
            if verdict == "unsupported":
                yield NO_KERNEL
            elif verdict == "pass":
                with changed(entries, less("held_as_float32", name)):
                    passes = judged(call).verdict == "pass"
                yield IDLE if passes else NEEDED
                if not passes:
                    return


def with_fine_values(call, name):
    """The call in float64 and as written, with `name` as the only attribute that float32 cannot hold."""
    entry = catalog.entry_for(call)
    try:
        plan = entry.signature.plan(call.args, call.kwargs)
    except Unbound:
        return
    bound = entry.signature.bind(plan, [*call.args, *call.kwargs.values()])
    if type(bound.get(name)) not in (int, float):
        return
    coarse = {each: float(np.float32(bound[each])) for each in entry.held_as_float32 if type(bound.get(each)) is float}
    # An epsilon is too small for its own rounding to show.
    for value in (float(np.float32(bound[name])) * LOST_IN_FLOAT32, 0.3):
        values = {each: rounded for each, rounded in coarse.items() if rounded != bound[each]} | {name: value}
        given = [values.pop(each, old) for each, old in zip(plan, [*call.args, *call.kwargs.values()], strict=True)]
        wide = in_float64(given)
        for args in (wide, given) if wide != given else (given,):
            kwargs = dict(zip(call.kwargs, args[len(call.args) :], strict=True)) | values
            yield replace(call, args=tuple(args[: len(call.args)]), kwargs=kwargs)


def in_float64(value):
    wider = {"float16": "float64", "bfloat16": "float64", "float32": "float64", "complex64": "complex128"}
    if isinstance(value, list | tuple):
        return type(value)(map(in_float64, value))
    if isinstance(value, TensorSpec):
        return replace(value, dtype=wider.get(value.dtype, value.dtype))
    if isinstance(value, DType):
        return DType("Dtype", wider.get(value.name, value.name))
    return wider.get(value, value) if isinstance(value, str) else value


def unshared(entries, form, calls):
    checker()
    from apitest.executor.sides.paddle import find

    apis = set()
    for entry in entries:
        short = entry.api.rpartition(".")[2]
        apis |= {
            "method": {f"paddle.Tensor.{short}"},
            "in_place": {f"{entry.api}_", f"paddle.Tensor.{short}_", f"paddle._C_ops.{short}_"},
            "c_op": {f"paddle._C_ops.{short}", f"paddle._C_ops.{short}_"},
        }[form]
    apis = {api for api in apis if callable(find(api)) and not catalog.lookup(api)}
    # An operator of _C_ops may crash on too few arguments, so it gets only lines that were written for it.
    renamed = [replace(call, api=api) for call in calls_of(entries, calls) for api in apis if "._C_ops." not in api]
    with changed(entries, less("unshared", form)):
        if not any(map(catalog.lookup, apis)):
            yield "Paddle has no such form, or it has an entry of its own"
        for call in calls_of(entries, [*(call for call in calls if call.api in apis), *renamed]):
            verdict = judged(call).verdict
            blamed = verdict in FAILING or verdict in ("reference_error", "not_refused")
            yield NEEDED if blamed else NO_KERNEL if verdict == "unsupported" else IDLE


def waivers_of(entries):
    """APIs that were entered with one function share their waivers."""
    found = defaultdict(list)
    for entry in entries:
        for option in OPTIONS:
            value = option in entry.conditions or getattr(entry, option)
            for name in (WHOLE,) if value is True else value or ():
                found[entry.function, option, name].append(entry)
    return found


def complaints(entries, calls):
    trials = {"no_grad": no_grad, "held_as_float32": held_as_float32, "unshared": unshared}
    for (_, option, name), owners in waivers_of(entries).items():
        shown = list(trials[option](owners, name, calls))
        faults = [each for each in shown if each not in (NEEDED, IDLE, NO_KERNEL)][:1]
        if not shown:
            faults.append("no passing line shows it")
        elif not faults and NEEDED not in shown and IDLE in shown:
            faults.append("its lines do as well without it")
        if not all(entry.reasons.get(option, {}).get(name, "").strip() for entry in owners):
            faults.append("it has no reason")
        if faults:
            yield f"{owners[0].api} {option}={name}: {'; '.join(faults)}"


def families():
    found = defaultdict(list)
    for entry in catalog.entries().values():
        found[entry.function.__module__.removeprefix("apitest.catalog.")].append(entry)
    return {family: entries for family, entries in found.items() if waivers_of(entries)}


FAMILIES = families()


@pytest.mark.parametrize("family", sorted(FAMILIES))
def test_each_waiver_has_a_reason_and_is_needed(family, capsys):
    found = list(complaints(FAMILIES[family], recorded_calls()))
    capsys.readouterr()
    if found:
        pytest.fail("\n".join(found), pytrace=False)


X = 'Tensor([6],"float32")'
ALL = kit.waive(because="a test")


def elu(x, alpha=1.0):
    return kit.F.elu(x, alpha)


@pytest.mark.parametrize(
    ("line", "function", "options", "complaint"),
    [
        (f"zeros_like({X})", lambda x: x - x.detach(), {"no_grad": ALL}, None),
        (f"zeros_like({X})", lambda x: x - x.detach(), {"no_grad": True}, "no reason"),
        (f"zeros_like({X})", lambda x: x - x.detach(), {"no_grad": kit.waive("y", because="?")}, "no passing line"),
        (f"isnan({X})", lambda x: x.isnan(), {"no_grad": ALL}, "as well without it"),
        (f"neg({X})", lambda x: -x, {"no_grad": ALL}, "hides a right gradient"),
        (f"neg({X})", lambda x: -x.detach(), {"no_grad": ALL}, "hides a disagreement"),
        (f"nn.functional.elu({X})", elu, {"held_as_float32": "alpha"}, "=alpha: it has no reason"),
        (
            f"full_like({X}, 2.0)",
            lambda x, v: x.detach() * 0 + v,
            {"held_as_float32": kit.float_attributes("v")},
            "as well",
        ),
        (f"neg({X})", lambda x: -x, {"unshared": kit.waive("method", because="?")}, "as well without it"),
        (f"neg({X})", lambda x: x, {"unshared": kit.waive("method", because="?")}, None),
        (f"neg({X})", lambda x: -x, {"unshared": kit.OTHER_C_OP}, "no such form"),
    ],
)
def test_a_waiver_that_is_idle_or_hides_something_is_found(line, function, options, complaint):
    call = parse(f"paddle.{line}")
    with changed([], None), registry.replacing():
        kit.reference(call.api, **options)(function)
        found = list(complaints([catalog.lookup(call.api)], [call]))
    assert [complaint in each for each in found] == [True] if complaint else not found
