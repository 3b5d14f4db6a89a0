"""What a description says of an API serves generation, shrinking and `derive` alike."""

from collections import Counter

import pytest

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.cases.printing import print_call
from apitest.generate import targets
from apitest.generate.feedback import Intent
from apitest.generate.fuzz import BROKEN_SHARE, MOST_ELEMENTS, Fuzzer, Target
from apitest.generate.shrink import shrink
from apitest.generate.ties import described_ties, ties, with_size
from tests.executor.judging import outcome_of

CONVOLUTION = (
    'paddle.nn.functional.conv2d(Tensor([5, 12, 9, 7],"float32"), Tensor([10, 6, 3, 3],"float32"), '
    'Tensor([10],"float32"), groups=2, )'
)


def calls_of(api, count, seed=0):
    target = Target(catalog.lookup(api), (), seed, 1, True)
    return [target.next_call() for _ in range(count)]


def test_every_entry_gets_small_calls_that_parse_and_that_its_reference_takes():
    apis = [api for api, entry in catalog.entries().items() if entry.function.__module__.startswith("apitest.")]
    fuzzer, seen = Fuzzer(apis, {}, seed=3), set()
    for _ in range(8):
        for call, made in fuzzer.round():
            seen.add(made.api)
            again = parse(print_call(call))
            catalog.entry_for(again).signature.plan(again.args, again.kwargs)
            assert sum(tensor.numel for tensor in call.tensors()) <= MOST_ELEMENTS
    assert not fuzzer.reach.faults
    assert seen == set(apis)


@pytest.mark.parametrize(
    "api", ["matmul", "nn.functional.conv2d", "concat", "take_along_axis", "Tensor.__getitem__", "linalg.solve"]
)
def test_the_reference_accepts_the_calls_meant_to_be_valid_and_refuses_those_that_break_a_rule(api):
    counts = Counter()
    for call, made in calls_of(f"paddle.{api}", 200):
        outcome = outcome_of(print_call(call), subject="torch", check="smoke", backward=False)
        counts[made.intent, outcome.verdict == "pass"] += 1
    assert counts[Intent.VALID, True] > 5 * counts[Intent.VALID, False]
    assert counts[Intent.BROKEN, False] > counts[Intent.BROKEN, True]
    assert abs((counts[Intent.BROKEN, False] + counts[Intent.BROKEN, True]) / 200 - BROKEN_SHARE) < 0.1


def test_calls_go_where_kernels_go_wrong():
    calls = [call for call, made in calls_of("paddle.add", 2500) if made.intent is not Intent.BROKEN]
    tensors = [tensor for call in calls for tensor in call.tensors()]
    assert {len(tensor.shape) for tensor in tensors} == set(range(10))
    assert {0, 1, 15, 16, 17, 63, 64, 65, 1025} <= {tensor.shape[-1] for tensor in tensors if tensor.shape}
    assert len({tensor.dtype for tensor in tensors}) == 12
    assert {"ties", "constant", "large_mean", "special", "singular"} <= {tensor.values for tensor in tensors}
    for field in ("strides", "offset", "name", "stop_gradient"):
        assert any(getattr(tensor, field) for tensor in tensors), field
    pairs = [call.tensors()[:2] for call in calls if len(call.tensors()) > 1]
    assert {(x.numel > y.numel) - (x.numel < y.numel) for x, y in pairs} == {-1, 0, 1}
    assert any(x.dtype != y.dtype for x, y in pairs)


def test_tied_sizes_change_together_and_multiples_follow():
    call = parse(CONVOLUTION)
    (channels,) = [tie for tie in ties(call) if {size.value for size in tie} == {12, 6}]
    assert [tensor.shape for tensor in with_size(call, channels, 2).tensors()] == [(5, 4, 9, 7), (10, 2, 3, 3), (10,)]
    assert described_ties(parse('paddle.bmm(Tensor([2, 3, 4],"float32"), Tensor([2, 5, 6],"float32"))')) is None


def test_shrinking_by_the_description_needs_few_trials():
    tried = []

    def accepts(line):
        tried.append(line)
        valid = outcome_of(line, subject="torch", check="smoke").verdict == "pass"
        return valid and "groups=2" in line

    small = shrink(parse(CONVOLUTION), accepts, described=True)
    assert [tensor.shape for tensor in small.tensors()][:2] == [(1, 2, 1, 1), (2, 1, 1, 1)]
    assert len(tried) < 80


def test_globs_reach_methods_and_in_place_forms():
    assert set(targets.chosen(["*.cumsum*"], ["*._C_ops.*"], None)) == {
        f"paddle.{home}cumsum{end}" for home in ("", "Tensor.") for end in ("", "_")
    }
