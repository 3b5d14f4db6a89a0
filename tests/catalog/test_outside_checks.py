"""The two benchmarks that try the catalog on calls that we did not write."""

import io
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from benchmarks import mutants

ROOT = Path(__file__).parents[2]
WRONG_REFERENCES = """
from apitest.catalog.kit import reference

reference("cos")(lambda x: x.cos() * 1.001)
reference("nn.functional.normalize")(lambda x, p=2, axis=1, epsilon=1e-12: x)
"""


def test_the_docstrings_catch_a_wrong_reference(tmp_path):
    (tmp_path / "wrong.py").write_text(WRONG_REFERENCES)
    apis = [f"--api=paddle.{name}" for name in ("sin", "topk", "cos", "nn.functional.normalize")]
    done = subprocess.run(
        [sys.executable, ROOT / "benchmarks/docstring_examples.py", "--plugin=wrong", *apis],
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])},
        capture_output=True,
        text=True,
    )
    reports = [each.partition(": ") for each in done.stdout.split("DISAGREES, in ")[1:]]
    said = {api: rest for api, _, rest in reports}
    assert (done.returncode, set(said)) == (1, {"paddle.cos", "paddle.nn.functional.normalize"}), done.stderr
    assert "is not what the docstring prints" in said["paddle.cos"]
    assert "calls of 4 APIs" in done.stdout


def test_a_mutant_differs_in_one_thing_and_the_kinds_take_turns():
    call = parse('paddle.any_name(Tensor([4, 5],"float32"), list[3,7,], True, flags=tuple(False,True,), scale=0.25)')
    made = mutants.mutants([call], 15, seed=1)
    assert made == mutants.mutants([call], 15, seed=1) != mutants.mutants([call], 15, seed=2)
    assert len({case_id(each) for each in (call, *made)}) == 16

    def leaves(each):
        return mutants.leaves([*each.args, *each.kwargs.values()])

    kinds = Counter()
    for mutant in made:
        [(old, new)] = [pair for pair in zip(leaves(call), leaves(mutant), strict=True) if pair[0] != pair[1]]
        if isinstance(old, int | float):
            kinds["flag" if type(old) is bool else "number"] += 1
        else:
            kinds["dtype" if old.shape == new.shape else "size" if len(new.shape) == 2 else "rank"] += 1
    assert kinds == dict.fromkeys(["size", "rank", "dtype", "number", "flag"], 3)


def test_a_summary_gives_the_unjudged_share_and_the_failing_groups(capsys):
    verdicts = ["pass"] * 4 + ["invalid", "bad_input", "mismatch", "mismatch"]
    rows = [json.dumps({"verdict": each, "group": "g", "case": "line", "message": "why"}) for each in verdicts]
    mutants.summary(SimpleNamespace(results=io.StringIO("\n".join(rows))))
    printed = capsys.readouterr().out
    assert "Failing groups: 1\n    2 mismatch g line" in printed
    assert "1 (12.50%) are unchecked" in printed
