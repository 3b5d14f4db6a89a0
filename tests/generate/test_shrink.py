import math
from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from apitest.cases.grammar import parse
from apitest.cases.model import Call, TensorSpec
from apitest.cases.printing import print_call
from apitest.generate import mutations, shrink

shapes = st.lists(st.integers(0, 40), max_size=3).map(tuple)
tensors = shapes.flatmap(
    lambda shape: st.builds(
        TensorSpec,
        st.just(shape),
        st.just("float32"),
        strides=st.none() | st.tuples(*[st.integers(0, 50)] * len(shape)) if shape else st.none(),
    )
)
values = st.recursive(
    tensors | st.integers(-3, 50) | st.booleans(), lambda inner: st.lists(inner, max_size=3), max_leaves=3
)
calls = st.builds(Call, st.just("paddle.f"), st.tuples(tensors, values), st.fixed_dictionaries({"axis": values}))


@settings(max_examples=25)
@given(calls)
def test_every_move_is_a_lighter_line_that_parses_and_makes_no_tensor_empty(call):
    empty = any(not tensor.numel for tensor in call.tensors())
    for simpler in shrink.simpler(call):
        assert shrink.weight(parse(print_call(simpler))) < shrink.weight(call)
        assert empty or all(tensor.numel for tensor in simpler.tensors())


def test_a_reshape_shrinks_although_its_sizes_are_products():
    def valid(call):
        return len(call.args) == 2 and call.args[0].shape[1:] and [call.args[0].numel] == call.args[1]

    call = parse('paddle.reshape(Tensor([35, 22],"float32"), list[770,], )')
    while smaller := next((each for each in shrink.simpler(call) if valid(each) and each.args[0].shape[0] > 6), None):
        call = smaller
    assert call.args[0].numel <= 8


@given(tensors, st.data())
def test_a_resized_tensor_keeps_the_order_of_its_axes_and_does_not_begin_to_overlap(tensor, data):
    shape = data.draw(st.tuples(*[st.integers(2, 9)] * len(tensor.shape)))
    new = mutations.reshaped(tensor, shape)
    assert new.shape == shape and (new.strides is None) == (tensor.strides is None)
    if new.strides and shape != tensor.shape:
        assert [not step for step in new.strides] == [not step for step in tensor.strides]
        assert all(a < b for (p, a), (q, b) in permutations(zip(tensor.strides, new.strides, strict=True), 2) if p < q)
        assert new.nbytes >= 4 * math.prod(size for size, step in zip(shape, new.strides, strict=True) if step)
