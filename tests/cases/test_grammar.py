import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apitest.cases.grammar import MAX_DEPTH, MAX_LINE, ParseError, parse
from apitest.cases.model import ITEM_BYTES, PYTHON_TYPES, VALUE_KINDS, Call, DType, Place, TensorSpec
from apitest.cases.printing import case_id, print_call

sizes = st.integers(0, 2**40)
places = st.builds(Place, st.sampled_from(["cpu", "gpu", "xpu"]), st.none() | st.integers(0, 15))
dtypes = st.sampled_from(sorted(ITEM_BYTES))


@st.composite
def tensors(draw):
    shape = tuple(draw(st.lists(sizes, max_size=6)))
    strides = draw(st.none() | st.tuples(*[sizes] * len(shape)))
    return TensorSpec(shape, draw(dtypes), draw(st.none() | places), strides)


@st.composite
def stated_tensors(draw):
    count = draw(st.integers(2, 5))
    numbers = st.lists(st.floats(), min_size=count, max_size=count, unique_by=repr).map(tuple)
    given = draw(numbers | st.floats().map(lambda one: (one,)) | st.sampled_from(VALUE_KINDS))
    return TensorSpec((count,), "float64", None, None, draw(st.integers(0, 9)), given, draw(st.booleans()))


leaves = st.one_of(
    stated_tensors(),
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.text(),
    st.just(Ellipsis),
    tensors(),
    places,
    st.builds(DType, st.sampled_from(["Dtype", "VarType"]), dtypes),
    st.builds(DType, st.just("type"), st.sampled_from(sorted(PYTHON_TYPES))),
)
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.builds(slice, inner, inner, inner),
    max_leaves=8,
)
names = st.sampled_from(["x", "axis", "list", "type", "nan", "Tensor", "name_2"])
calls = st.builds(
    Call, st.just("paddle.Tensor.f"), st.lists(values, max_size=3).map(tuple), st.dictionaries(names, values)
)


@given(calls)
def test_printing_then_parsing_gives_the_same_case(call):
    # By repr, which tells 1 from 1.0 and True, and 0.0 from -0.0, and takes NaN for NaN.
    assert repr(parse(print_call(call))) == repr(call)


@given(calls, st.data())
def test_a_damaged_line_parses_or_names_a_column_in_it(call, data):
    line = print_call(call)
    at = data.draw(st.integers(0, len(line)))
    damaged = line[:at] + data.draw(st.text('()[],"\\=.-j1 #٣', max_size=3)) + line[at + data.draw(st.integers(0, 4)) :]
    try:
        assert parse(print_call(parse(damaged))).api.startswith("paddle.")
    except ParseError as error:
        assert 1 <= error.column <= len(damaged) + 1


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('Tensor(paddle.Size([4]),"int64")', TensorSpec((4,), "int64")),
        ('Tensor([],"bool",place=Place(cpu))', TensorSpec((), "bool", Place("cpu"))),
        ('Tensor([2, 3],"float16",is_contiguous=False,strides=[1,2])', TensorSpec((2, 3), "float16", None, (1, 2))),
        ('Tensor([64//4, 2*3],"float8_e5m2")', TensorSpec((16, 6), "float8_e5m2")),
        ("tuple(list[],tuple(),slice(None,-1,None),Ellipsis,)", ([], (), slice(None, -1), ...)),
        ("type(numpy.int32)", DType("type", "numpy.int32")),
        ("Place(gpu:4)", Place("gpu", 4)),
        ("list[1e-06,1.,.5,.,-math.inf,]", [1e-06, 1.0, 0.5, 0.0, -math.inf]),
        ("list[complex(0.0,1.0),2.5-1e+3j,]", [1j, 2.5 - 1000j]),
        ('"a, b)#"', "a, b)#"),
    ],
)
def test_every_traced_form_is_read(text, value):
    assert parse(f"paddle.f({text}, )").args == (value,)


def test_spelling_does_not_change_an_id():
    spellings = [
        'paddle.f(Tensor([2, 3],"float32"), a=1e-06, b=list[1,], )',
        "paddle.f( Tensor(paddle.Size([2,3]), 'float32'),b=[1],a=0.000001)  # a remark",
    ]
    # Stored runs and baselines go by this very value.
    assert {case_id(parse(line)) for line in spellings} == {"f098e0ca8ffcdbab7281"}


def test_calls_that_differ_have_different_ids():
    arguments = ["1", "1.0", "True", '"1"', "list[1]", "tuple(1)", "x=1", "0.0", "-0.0", "Dtype(bool)", "VarType(bool)"]
    assert len({case_id(parse(f"paddle.f({text})")) for text in arguments}) == len(arguments)


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ('paddle.f(Tensor([2],"float33"))', 21, "a dtype"),
        ('paddle.f(Tensor([2, -3],"float32"))', 22, "a whole number"),
        ('paddle.f(open("x"))', 10, "expected a value, found 'open'"),
        ("paddle.f(list[1,2", 18, "cut short"),
        ("paddle.f(1, )paddle.g(2, )", 14, "a second call"),
        ("paddle.f(a=1, a=2)", 15, "given twice"),
        ("paddle.f(a=1, 2)", 15, "positional"),
        ("paddle.f(1).system()", 12, "the end of the line"),
        ("paddle.f(“x”)", 10, "expected a value"),
        ("paddle.f(" + "list[" * (MAX_DEPTH + 1), 10 + 5 * MAX_DEPTH + 4, "nested deeper"),
        ("paddle.f(" + "9" * 5000 + ")", 10, "limit"),
        ("paddle.f(" + "1," * MAX_LINE + ")", MAX_LINE + 1, "longer than the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_the_column_and_the_cause(line, column, cause):
    with pytest.raises(ParseError) as refusal:
        parse(line)
    assert refusal.value.column == column
    assert cause in refusal.value.cause


@pytest.mark.parametrize("tensor", ["Tensor([2, 4, 6], 'int')", 'Tensor([2, 4, 6],"int")'])
def test_the_dtype_int_is_int64(tensor):
    assert case_id(parse(f"paddle.abs({tensor})")) == case_id(parse('paddle.abs(Tensor([2, 4, 6],"int64"))'))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('Tensor([2],"float32",values=[1, 2])', "Tensor([2], 'float32', values=list[1.0,2.0,], stop_gradient=False)"),
        ('Tensor([2, 1],"int32",values=[[3], [3]])', 'Tensor([2, 1],"int32",values=3)'),
        ('Tensor([2],"bool",values=[True, False])', 'Tensor([2],"bool",values=[1,0],offset=0)'),
    ],
)
def test_the_spelling_of_values_does_not_change_the_id(first, second):
    assert case_id(parse(f"paddle.abs({first})")) == case_id(parse(f"paddle.abs({second})"))


def test_a_name_counts_only_by_where_it_is_used():
    def id_of(line):
        return case_id(parse(line.replace("T", 'Tensor([2],"int32")')))

    assert id_of("a = T; paddle.add(a, y=a)") == id_of("other=T;paddle.add(other, y=other)")
    assert id_of("a = T; paddle.add(a, T)") == id_of("paddle.add(T, T)") != id_of("a = T; paddle.add(a, a)")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('paddle.abs(Tensor([3],"float32",values=[1, 2]))', "2 values are given for 3 elements"),
        ('paddle.abs(Tensor([2, 2],"float32",values=[[1, 2, 3], [4]]))', "do not have the shape"),
        ('paddle.abs(Tensor([1],"int8",values=128))', "no whole number from -128 to 127"),
        ('paddle.abs(Tensor([1],"int64",values=1.5))', "no whole number"),
        ('paddle.abs(Tensor([1],"int64",values=nan))', "no whole number"),
        ('paddle.abs(Tensor([1],"float16",values=1e5))', "outside the range of float16"),
        ('paddle.abs(Tensor([1],"float32",values=1j))', "does not fit float32"),
        ('paddle.abs(Tensor([1],"float32",values="tied"))', "the kinds are ties"),
        ('paddle.abs(Tensor([1],"float32",values=None))', "takes numbers"),
        ("paddle.abs(" + 'Tensor([1],"float32",values=' * 5000, "nested deeper"),
        ('x = Tensor([1],"float32"); paddle.abs(y)', "expected a value"),
        ('x = Tensor([1],"float32"); paddle.ones([1])', "never used"),
        ('x = Tensor([1],"int8"); x = Tensor([1],"int8"); paddle.abs(x)', "defined twice"),
        ('nan = Tensor([1],"int8"); paddle.abs(nan)', "cannot name a tensor"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_values_and_names_are_refused_with_their_cause(line, cause):
    with pytest.raises(ParseError, match=cause):
        parse(line)
