"""Programs through the real commands: the design's examples, and `fuzz --steps`."""

import json
from collections import Counter

from apitest.cases.grammar import parse
from apitest.cases.model import Earlier, steps_of

EXAMPLES = {
    'x = Tensor([4, 6],"float32"); y = paddle.tanh(x); values, index = paddle.topk(y, 2); paddle.sum(values)': "pass",
    'paddle.nn.LSTM(4, 8, direction="bidirect")(Tensor([2, 5, 4],"float32"), )': "pass",
    'paddle.optimizer.AdamW(learning_rate=0.01, parameters=[Tensor([4, 3],"float32")], weight_decay=0.1)': "pass",
    'paddle.distribution.Beta(Tensor([3],"float32"), Tensor([3],"float32")).log_prob(Tensor([3],"float32"))': "pass",
    'y = paddle.abs(Tensor([3],"float32")); paddle.exp(z)': "bad_config",
}


def test_programs_and_objects_get_verdicts_from_both_dispatchers(either):
    found = either.run(EXAMPLES, code=1)
    assert {line: row["verdict"] for line, row in found.items()} == EXAMPLES


def test_a_hunt_grows_chains_and_books_each_fault_to_its_step(site):
    options = ("--plugin", "hunted", "--api", "paddle.cos,paddle.transpose,paddle.Tensor.add_", "--slots", 1)
    site("fuzz", *options, "--exclude", "*fused*", "--steps", 3, "--cases", 700, "--name", "h", code=1, timeout=400)
    rows = list(site.results("h").values())
    programs = [parse(row["case"]) for row in rows]
    assert set(Counter(len(steps_of(each)) for each in programs)) == {1, 2, 3}
    assert any(max(Counter(x for x, _ in each.values(Earlier)).values(), default=0) > 1 for each in programs)
    assert sum(row["verdict"] == "pass" for row in rows) > len(rows) / 2

    deaths = [row for row in rows if row["verdict"] == "crash" and row["details"].get("api") == "paddle.cos"]
    # A hunt soon stops adding a step that dies, so one such program is given.
    line = 'y = paddle.transpose(Tensor([2, 3],"float64"), [1, 0]); paddle.cos(y)'
    (later,) = site.run([line], "--plugin", "hunted", code=1).values()
    assert (later["verdict"], later["details"]["step"]) == ("crash", 2)
    deaths.append(later)
    alone = {row["group"] for row in rows if row["verdict"] == "crash" and row["case"].startswith("paddle.cos(")}
    assert {row["group"] for row in deaths} <= alone
    listed = site("results", "h", "--groups", "--verdict", "crash", "--format", "jsonl", code=0).stdout
    group = next(each for each in map(json.loads, listed.splitlines()) if each["group"] in alone)
    assert group["apis"] == ["paddle.cos"]
