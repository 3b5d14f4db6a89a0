import json
import random
import tracemalloc
from collections import Counter

import pytest
from hypothesis import given, settings, strategies

from apitest.cases import selecting
from apitest.cases.selecting import Selection
from tests.support.stored import line

LINES = [line(name, size) for name, count in (("exp", 200), ("abs", 20), ("sin", 2)) for size in range(count)]


def chosen(lines, seed=0, **selection):
    return [case.line for case in Selection(**selection).cases(lines, seed)]


@settings(max_examples=20)
@given(strategies.integers(1, 9), strategies.sampled_from([None, 30]))
def test_shards_hold_each_case_once(count, sample):
    shards = [chosen(LINES, shards=[(number, count)], sample=sample) for number in range(1, count + 1)]
    assert sorted(text for shard in shards for text in shard) == sorted(chosen(LINES, sample=sample))


def test_a_case_stays_in_its_shard_when_others_are_added_or_it_is_spelled_anew():
    before = chosen(LINES[::2], shards=[(2, 3)])
    assert 20 < len(before) < 55
    assert set(chosen(LINES[::-1], shards=[(2, 3)])) & set(LINES[::2]) == set(before)
    assert len(chosen([text.replace(", )", ")") for text in before], shards=[(2, 3)])) == len(before)


def test_a_sample_is_spread_evenly_over_apis():
    sample = chosen(LINES * 2, sample=22)
    assert Counter(text.partition("(")[0] for text in set(sample)) == {
        "paddle.exp": 10,
        "paddle.abs": 10,
        "paddle.sin": 2,
    }
    assert sample != chosen(LINES, seed=1, sample=22)
    assert chosen(LINES, sample=10**6) == LINES


@pytest.mark.parametrize("size", [1, 2, 7, 50])
def test_a_sample_depends_neither_on_the_order_nor_on_what_was_dropped_on_the_way(monkeypatch, size):
    whole = set(chosen(LINES, sample=size))
    monkeypatch.setattr(selecting, "_SLACK", 0)
    for seed in range(5):
        assert set(chosen(random.Random(seed).sample(LINES * 2, 2 * len(LINES)), sample=size)) == whole


def test_a_sample_takes_no_more_memory_from_a_longer_stream(monkeypatch):
    monkeypatch.setattr(selecting, "_SLACK", 100)
    peaks = []
    for count in (500, 500, 4000):
        tracemalloc.start()
        chosen((f'paddle.scale(Tensor([1],"float32"), {n}, )' for n in range(count)), sample=10)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]


def test_exclude_wins_over_api():
    assert chosen(LINES, apis=["*.sin, paddle.a*"], excluded=["*.abs"]) == LINES[-2:]


def test_an_empty_selection_is_never_green_and_names_its_pattern(desk):
    done = desk("enqueue", *LINES[:3], "--api", "exp", "--wait", code=3)
    assert "--api 'exp' matches no case" in done.err


def test_a_resume_with_another_selection_is_refused(desk):
    desk("enqueue", *LINES, "--name", "part", "--sample", 9)
    assert json.loads(desk("status", "part", "--json").out)["cases"] == 9
    assert (
        "cases: --sample 9, not --shard 1/2" in desk("enqueue", *LINES, "--name", "part", "--shard", "1/2", code=2).err
    )


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "a/b", "1/0"])
def test_a_shard_that_does_not_exist_is_refused(desk, shard):
    assert "--shard takes I/N" in desk("enqueue", LINES[0], "--shard", shard, code=2).err
