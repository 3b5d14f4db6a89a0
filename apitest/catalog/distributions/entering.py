"""Makes a distribution's part, and the entries and descriptions of its methods, from its `Law`."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeVar

from apitest.cases.model import Call
from apitest.catalog.distributions.law import Law, above_zero
from apitest.catalog.distributions.parameters import SAMPLE_SHAPE, VALUES, Parameter, floats
from apitest.catalog.distributions.samples import judge_of
from apitest.catalog.kit import (
    Args,
    Domain,
    Draw,
    Part,
    Tensor,
    TensorSpec,
    admits,
    arg,
    broadcast_numel,
    describe,
    method,
    part,
    probabilities,
    reference,
    refuse_if,
)
from apitest.catalog.kit.arg import Argument, Choices
from apitest.catalog.kit.domains import Admitting

HOME = "paddle.distribution."
L = TypeVar("L", bound=type[Law])

_SAMPLING = ("sample", "rsample")
_OF_A_VALUE = ("log_prob", "prob", "cdf", "icdf")
# Paddle's other names for the methods of a `Law`.
_MEANINGS = {"probs": "prob", "pmf": "prob", "log_pmf": "log_prob"}
# The parameters of methods: the annotation, the default and the description of those that all classes agree on.
_EMPTY = inspect.Parameter.empty
_TAKEN: dict[str, tuple[str, Any, Any]] = {
    "shape": ("list[int]", (), SAMPLE_SHAPE),
    "sample_shape": ("list[int]", (), SAMPLE_SHAPE),
    "seed": ("int", 0, (0, 1, 2024)),
    "temperature": ("float", 1.0, arg.positive),
    "other": ("Part", _EMPTY, None),
    "value": ("Tensor | float", _EMPTY, None),
    "k": ("Tensor | int", _EMPTY, None),
}


@dataclass(frozen=True)
class Family:
    law: type[Law]
    domains: dict[str, Domain]
    # The descriptions of the constructor's arguments: alone, and where the object is one side of a divergence.
    alone: dict[str, Argument]
    paired: dict[str, Argument]

    @property
    def api(self) -> str:
        return HOME + self.law.__name__

    def built(self, args: Args) -> Law:
        return self.law(*[getattr(args, name) for name in self.alone])

    def call(self, c: Choices, paired: bool = False) -> Call:
        """Describes an object among the arguments."""
        args, kwargs = [], {}
        for name, each in inspect.signature(self.law).parameters.items():
            value = (self.paired if paired else self.alone)[name].make(c)
            if each.default is _EMPTY:
                args.append(value)
            elif value is not None:
                kwargs[name] = value
        return Call(self.api, tuple(args), kwargs)


FAMILIES: dict[str, Family] = {}
# Those that `paddle.distribution.kl_divergence` is registered for.
_DIVERGING: list[Family] = []


def distribution(
    offers: str,
    value: Any = VALUES,
    mixed: bool = False,
    diverges: bool = False,
    paired: dict[str, Any] | None = None,
    **parameters: Any,
) -> Callable[[L], L]:
    """Enters the class of `paddle.distribution` that has the law's name.

    `offers` lists its methods and properties, with their parameters where those are unusual: "sample:shape,seed".
    `value` describes the argument of `log_prob` and its like. The other keywords are the constructor's parameters,
    each a `Parameter` or a description, and `paired` replaces some where two distributions meet.
    `mixed` says that numbers may stand beside tensors, and `diverges` that only the function gives its divergence.
    """

    def described(given: dict[str, Any]) -> dict[str, Argument]:
        return {name: x.described(mixed) if isinstance(x, Parameter) else arg.of(x) for name, x in given.items()}

    def enter(law: L) -> L:
        ordered = {name: parameters[name] for name in inspect.signature(law).parameters}
        domains = {name: each.domain for name, each in ordered.items() if isinstance(each, Parameter)}
        family = FAMILIES[law.__name__] = Family(law, domains, described(ordered), described(ordered | (paired or {})))
        part(family.api, domains=domains)(_with_signature(lambda *made: law(*made), law, []))
        for name, _, takes in (word.partition(":") for word in offers.split()):
            _enter_method(family, name, takes, floats(value) if isinstance(value, str) else value)
        if diverges or "kl_divergence" in offers:
            _DIVERGING.append(family)
        return law

    return enter


def _enter_method(family: Family, name: str, listed: str, value: Argument) -> None:
    meaning, api = _MEANINGS.get(name, name), f"{family.api}.{name}"
    usual = "shape" if name in _SAMPLING else "value" if meaning in _OF_A_VALUE else "other" * (name == "kl_divergence")
    takes = (listed or usual).replace(",", " ").split()
    descriptions = family.alone | {each: _TAKEN[each][2] for each in takes}
    options: dict[str, Any] = {"domains": family.domains, "size": lambda a: _size(a, takes)}
    options["terms"] = options["gradient_terms"] = lambda a: family.built(a).terms

    options["not_derivative"] = family.law.not_derivative if name == "log_prob" else None

    def drawn_from(args: Args) -> Law:
        law = family.built(args)
        if "temperature" not in takes:
            return law
        above_zero(temperature=args.temperature)
        return law.relaxed(args.temperature)

    def function(*made: Any, **used: Any) -> Tensor:
        args = SimpleNamespace(**dict(zip(family.alone, made, strict=True)), **used)
        law = drawn_from(args)
        if name in _SAMPLING:
            refuse_if(any(size < 0 for size in used[takes[0]]), "a size must not be negative")
            return law.sample(list(used[takes[0]]), name == "rsample")
        if name == "kl_divergence":
            return _divergence(law, args.other())
        return getattr(law, meaning)(*map(law.value, used.values()))

    if name in _SAMPLING:
        options |= {"judge": judge_of(drawn_from, takes[0], name == "rsample"), "random": True}
        options["terms"] = lambda a: family.built(a).noise_terms
    elif name == "kl_divergence":
        descriptions = family.paired | {"other": arg.of(lambda c: family.call(c, paired=True))}
    elif takes:
        descriptions[takes[0]] = value
        options["domains"] = family.domains | {takes[0]: probabilities if name == "icdf" else _support(family)}
    method(api, **options)(_with_signature(function, family.law, takes))
    describe(api, only=True, **descriptions)


def _with_signature(function: Any, law: type[Law], takes: list[str]) -> Any:
    kind = inspect.Parameter.KEYWORD_ONLY
    used = [inspect.Parameter(name, kind, annotation=_TAKEN[name][0], default=_TAKEN[name][1]) for name in takes]
    function.__signature__ = inspect.Signature([*inspect.signature(law).parameters.values(), *used])
    function.__module__ = law.__module__
    return function


def _support(family: Family) -> Domain:
    def within(draw: Draw, values: Tensor) -> Any:
        support = family.built(draw.args).support
        return isinstance(support, Admitting) and support.admits(draw, values)

    @admits(within)
    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        return family.built(draw.args).support(draw, spec)

    return domain


def _size(a: Args, takes: list[str]) -> int:
    """Roughly: axes of events are taken to broadcast like the others."""
    draws = math.prod(getattr(a, takes[0])) if takes and takes[0].endswith("shape") else 1
    tensors = Call("", tuple(vars(a).values()), {}).tensors()
    return draws * broadcast_numel(*tensors) * getattr(a, "dim", 1) ** 2


def _divergence(p: Law, q: Law) -> Tensor:
    refuse_if(not (isinstance(p, type(q)) or isinstance(q, type(p))), "the distributions must be of one kind")
    refuse_if(p.twin.event_shape != q.twin.event_shape, "the distributions must have one event shape")
    refuse_if(p.same_batch and p.shape != q.shape, "the distributions must have one batch shape")
    refuse_if(p.dtype != q.dtype, "the distributions must have one dtype")
    return p.kl_divergence(q)


@reference(HOME + "kl_divergence", terms=lambda a: a.p().terms, gradient_terms=lambda a: a.p().terms)
def kl_divergence(p: Part, q: Part) -> Tensor:
    return _divergence(p(), q())


def _one_side(c: Choices) -> Call:
    return c.named("family", lambda: c.pick(_DIVERGING)).call(c, paired=True)


describe(HOME + "kl_divergence", p=floats("*", _one_side), q=_one_side)
