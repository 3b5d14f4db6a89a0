"""The catalog's framework: sharing, domains, sizes and statistics."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.cases.model import Call, TensorSpec
from apitest.catalog import kit
from apitest.catalog.kit import registry
from apitest.catalog.kit.entry import Entry
from apitest.core.options import Options
from apitest.executor.checker import Checker


def test_the_catalog_loads_and_estimates_without_a_framework():
    script = """
import sys
from apitest import catalog
from apitest.cases.model import Call, TensorSpec
for api, entry in catalog.entries().items():
    catalog.output_bytes(Call(api, (TensorSpec((2, 2), "float32"),) * len(entry.signature.positional), {}))
print(len(catalog.entries()) > 100, {"torch", "paddle", "numpy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True set()"


def test_every_parameter_with_a_domain_or_an_alias_exists():
    for entry in catalog.entries().values():
        # Twins share `no_grad` and `held_as_float32`; a slip in those shows as a mismatch, and one in these would not.
        named = {*entry.domains, *entry.writes, *entry.aliases.values(), *filter(None, [entry.target])}
        # A layer's state has names too, which depend on the call.
        assert named <= {*entry.signature.names} or (entry.usage and entry.usage.state), entry.api


@pytest.mark.parametrize("api", ["paddle.Tensor.exp", "paddle.exp_", "paddle.Tensor.exp_", "paddle._C_ops.exp_"])
def test_methods_in_place_forms_and_c_ops_share_an_entry(api):
    entry = catalog.lookup(api)
    assert entry.function is catalog.lookup("paddle.exp").function
    assert entry.overwritten == ("x" if api.endswith("_") else None)


def test_an_api_cannot_be_entered_twice():
    catalog.entries()
    with pytest.raises(ValueError, match="already entered"):
        kit.same("exp")


def test_sizes_are_known_without_running_the_call():
    outer = parse('paddle.add(Tensor([1000, 1],"float64"), Tensor([1000],"float64"))')
    assert (catalog.output_bytes(outer), catalog.stated_bytes(outer)) == (8_000_000, 0)
    assert catalog.stated_bytes(parse('paddle.zeros(list[1000000,1000000,], "float32")')) == 4 * 10**12
    assert catalog.output_bytes(parse('paddle.sin(Tensor([3],"float32"))')) is None


VALUES = st.recursive(
    st.sampled_from([None, -1, 0, 3, 2**70, 0.5, float("inf"), "text", TensorSpec((2, 0), "int8")]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


@settings(max_examples=30)
@given(st.lists(VALUES, max_size=4))
def test_an_estimate_never_raises(args):
    for api in catalog.entries():
        assert (catalog.output_bytes(Call(api, tuple(args), {})) or 0) >= catalog.stated_bytes(
            Call(api, tuple(args), {})
        )


def draw(seed=0, **args):
    return kit.Draw(torch.Generator().manual_seed(seed), SimpleNamespace(**args), SimpleNamespace(**args))


@given(st.integers(1, 9), st.integers(0, 99))
def test_domains_keep_their_promises(size, seed):
    source, square = draw(seed, x=torch.empty(3, size), axis=-1), TensorSpec((2, size, size), "float64")
    places = kit.indices("x", "axis", negative=True, unique=True)(source, TensorSpec((size,), "int64"))
    assert sorted((places % size).tolist()) == list(range(size))
    assert torch.linalg.eigvalsh(kit.positive_definite(source, square)).min() > 0.49
    assert torch.linalg.cond(kit.well_conditioned(source, square)).max() < 5
    assert kit.distinct(source, square).unique().numel() == square.numel
    assert kit.nonzero(source, square).abs().min() >= 0.1


@given(st.sampled_from(["float16", "bfloat16"]), st.integers(2, 40_000), st.integers(0, 99))
def test_distinct_halves_tie_only_far_apart(dtype, count, seed):
    values = kit.distinct(draw(seed), TensorSpec((count,), dtype)).to(getattr(torch, dtype)).float()
    assert len(values) == count
    assert 0 < values.abs().max() <= 128
    assert len(values[-2000:].unique()) == min(count, 2000)


class Sample:
    """The part of a `Trial` that the statistics use."""

    def __init__(self, seed):
        self.draw = draw(seed)
        self.faults = []

    def require(self, holds, fault):
        if not torch.as_tensor(holds).all():
            self.faults.append(fault)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_right_samples_raise_no_alarm(dtype):
    for seed in range(20):
        trial, source = Sample(seed), draw(seed + 100)
        rates = source.uniform([3000], 0, 1)
        kit.follows(trial, source.normal([10 * seed**2]).to(dtype), kit.normal_cdf(), "normal")
        kit.happens(trial, source.uniform([3000]) < rates, rates, "success")
        kit.follows(trial, source.integers([3000], 0, 3), lambda v: (v + 1) / 3, "a die", whole=True)
        assert not trial.faults


@pytest.mark.parametrize(
    "spoil",
    [lambda v: v * 1.03, lambda v: v + 0.03, lambda v: v[::2].repeat_interleave(2), lambda v: v.clamp(-2, 2)],
    ids=["wider", "shifted", "repeated", "clipped"],
)
def test_wrong_samples_are_found(spoil):
    trial = Sample(0)
    kit.follows(trial, spoil(draw(1).normal([kit.ENOUGH])), kit.normal_cdf(), "normal")
    assert trial.faults


def verdict_with(monkeypatch, function, line='paddle.neg(Tensor([4],"float32"))', **options):
    monkeypatch.setattr(catalog, "entry_for", lambda call: Entry(call.api, function, **options))
    return Checker(Options(), "cpu", len).run(parse(line), "id").verdict


def failing(error):
    def function(x, spec=None):
        raise error

    return function


def test_a_fault_in_catalog_code_is_never_the_subjects(monkeypatch):
    assert verdict_with(monkeypatch, lambda x: -x) == "pass"
    assert verdict_with(monkeypatch, failing(TypeError())) == "reference_error"
    assert verdict_with(monkeypatch, failing(kit.Unjudged())) == "unchecked"
    assert verdict_with(monkeypatch, lambda x: -x, judge=failing(IndexError())) == "reference_error"
    assert verdict_with(monkeypatch, lambda x: -x, domains={"x": failing(IndexError())}) == "bad_input"


def test_a_judge_that_ignores_the_gradients_does_not_hide_them(monkeypatch):
    assert verdict_with(monkeypatch, lambda x: x, judge=lambda trial: None) == "mismatch"


def test_a_reference_without_a_half_kernel_is_computed_wider(monkeypatch):
    def no_half(x, dtype=None):
        if x.dtype == torch.float16:
            raise RuntimeError("\"kernel\" not implemented for 'Half'")
        return x.clone()

    assert verdict_with(monkeypatch, no_half, 'paddle.cast(Tensor([4],"float16"), "float16")') == "pass"


def test_a_size_rule_does_not_walk_a_huge_axis():
    assert catalog.output_bytes(parse('paddle.histogramdd(Tensor([2, 2147483649],"float64"), bins=5)')) > 2**64


def test_another_name_follows_the_entry_that_a_plugin_replaces(monkeypatch):
    assert catalog.lookup("paddle.special.expm1").function is catalog.lookup("paddle.expm1").function
    monkeypatch.setitem(registry.ENTRIES, "paddle.expm1", Entry("paddle.expm1", abs))
    assert registry.shared("paddle.special.expm1") == Entry("paddle.special.expm1", abs)


@pytest.mark.parametrize(
    ("given", "held", "reasons"),
    [
        ("x", ("x",), {}),
        (True, True, {}),
        (lambda args: args.y, True, {}),
        (kit.waive(because="a"), True, {"*": "a"}),
        (("x", kit.waive("y", because="a")), ("x", "y"), {"y": "a"}),
        (kit.waive("x", when=lambda args: args.y, because="a"), ("x",), {"*": "a"}),
        (kit.waive("x", when=lambda args: not args.y, because="a"), (), {"*": "a"}),
    ],
)
def test_a_waiver_means_the_same_with_or_without_its_reason(monkeypatch, given, held, reasons):
    monkeypatch.setattr(registry, "ENTRIES", {})
    kit.reference("new", no_grad=given)(lambda x, y: x)
    entry = registry.ENTRIES["paddle.new"].for_call(SimpleNamespace(y=True))
    assert (entry.no_grad, entry.reasons["no_grad"]) == (held, reasons)
