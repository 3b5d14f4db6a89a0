"""A plugin with faults that only some checks and sides can see. A tensor's length chooses `paddle.tanh`'s."""

import itertools
import os
import time

import paddle

DRIFTS, UNWRITTEN, SLOW, WRONG_IN_GRAPH, WRONG_ON_DEVICE, WRONG_IF_ASKED = range(11, 17)
_tanh = paddle.tanh
_calls = itertools.count()


def tanh(x):
    length, result = x.shape[0], _tanh(x)
    if length == DRIFTS:
        return result * (1 + next(_calls) * 2e-7)
    if length == UNWRITTEN:
        return paddle.concat([result[:-1], paddle.empty([1], x.dtype)])
    if length == SLOW:
        time.sleep(0.05)
    wrong = (
        (length == WRONG_IN_GRAPH and not paddle.in_dynamic_mode())
        or (length == WRONG_ON_DEVICE and x.place.is_custom_place())
        or (length == WRONG_IF_ASKED and "TANH_IS_WRONG" in os.environ)
    )
    return result * 1.01 if wrong else result


paddle.tanh = tanh
