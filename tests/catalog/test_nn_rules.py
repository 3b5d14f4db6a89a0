"""The rules by which the nn and vision families refuse tensors."""

from types import SimpleNamespace

import pytest

from apitest.cases.model import TensorSpec
from apitest.catalog.kit import Refused
from apitest.catalog.kit.rules import extents, floats, integers, parameters, promoted, requiring

LOSS = requiring(input=floats("N C *S"), label=integers("N *S|N 1 *S"), weight=parameters("C"), scale=promoted("|1"))


def check(rules, **specs):
    return rules(SimpleNamespace(specs=SimpleNamespace(**specs)))


def tensor(*shape, dtype="float32"):
    return TensorSpec(shape, dtype)


@pytest.mark.parametrize(
    "specs",
    [
        {"input": tensor(2, 3), "label": tensor(2, dtype="int64"), "weight": None, "scale": 2.0},
        {"input": tensor(0, 3, 4, 5), "label": tensor(0, 1, 4, 5, dtype="int32"), "scale": tensor(dtype="float64")},
        {"input": tensor(2, 3, dtype="float16"), "weight": tensor(3)},
    ],
)
def test_tensors_that_fit_are_taken(specs):
    assert check(LOSS, **specs) == {}


@pytest.mark.parametrize(
    ("specs", "why"),
    [
        ({"input": tensor(2)}, r"input must have the shape \[N, C, \*S\]"),
        ({"input": tensor(2, 3, dtype="int32")}, "input must be float16 or"),
        ({"input": tensor(2, 3, 4), "label": tensor(2, 5, dtype="int64")}, r"\*S is \[4\]"),
        ({"input": tensor(2, 3), "weight": tensor(2)}, "where C is 3"),
        ({"input": tensor(2, 3, dtype="float64"), "weight": tensor(3)}, "weight must be float64"),
        ({"scale": tensor(2)}, r"\[\] or \[1\]"),
    ],
)
def test_a_refusal_names_the_tensor_and_what_it_must_be(specs, why):
    with pytest.raises(Refused, match=why):
        check(LOSS, **specs)


def test_a_tensor_stands_for_a_list_of_sizes_or_for_one_size_in_it():
    rules, number = requiring(size=extents("size")), tensor(dtype="int32")
    assert check(rules, size=tensor(2, dtype="int32")) == check(rules, size=[3, number]) == {}
    with pytest.raises(Refused):
        check(rules, size=number)
