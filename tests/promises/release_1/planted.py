"""A plugin with one gross fault for each wording of failure. Stored runs hold this file's hash, so never edit it.

Most faults are in new functions of `paddle`, so that neither Paddle's own bugs nor the catalog bear on them.
"""

import ctypes
import itertools
import math
import os
import signal
import time
from pathlib import Path

import paddle

from apitest.catalog.kit import Refused, Unjudged, between, custom_operator, reference

_calls = itertools.count(1)
_cos = paddle.cos
_TRACE = "C++ Traceback (most recent call last):\n------\n0   paddle::outer(paddle::Tensor const&)\n1   {}\n\n"


def plant(name, subject, right=lambda x: x * 2, home=paddle, **options):
    setattr(home, name, subject)
    reference(f"paddle.Tensor.{name}" if home is paddle.Tensor else name, x=between(1, 2), **options)(right)


def throw(error):
    raise error


def die(last_words):
    os.write(2, last_words.encode())
    signal.signal(signal.SIGABRT, signal.SIG_DFL)
    os.abort()


def first_time():
    first = not Path("died").exists()
    Path("died").touch()
    return first


class Backward(paddle.autograd.PyLayer):
    """Doubles its input, and leaves the gradient to `rule`."""

    @staticmethod
    def forward(context, x, rule):
        context.rule = rule
        return x * 2

    @staticmethod
    def backward(context, gradient):
        return context.rule(gradient)


def changes_input(x):
    result = x + x
    paddle.assign(x.detach() + 1, x.detach())
    return result


paddle.cos = lambda x: _cos(x) if Path("mended").exists() else _cos(x) + 5

plant("wrong_values", lambda x: x * 3)
plant("wrong_values", lambda x: x * 3, home=paddle.Tensor)
plant("wrong_second", lambda x: (x * 2, x * 3), lambda x: (x * 2, x * 2))
plant("wrong_integers", lambda x: x * 3)
plant("imprecise", lambda x: x * (2 + 2e-7))
plant("gives_nan", lambda x: x * math.nan)
plant("gives_infinity", lambda x: x * math.inf)
plant("gives_finite", lambda x: x * 2, lambda x: x * math.nan)
plant("wrong_when_empty", lambda x: x.sum() + 7, lambda x: x.sum())
plant("wrong_shape", lambda x: (x * 2).unsqueeze(0))
plant("wrong_dtype", lambda x: (x * 2).astype("float64"))
plant("wrong_type", lambda x: 2.0)
plant("wrong_structure", lambda x: [x * 2, x * 2])
plant("wrong_number", lambda x: 7, lambda x: 8)
plant("wrong_gradient", lambda x: Backward.apply(x, lambda gradient: gradient * 9))
plant("imprecise_gradient", lambda x: Backward.apply(x, lambda gradient: gradient * (2 + 2e-7)))
plant("nan_gradient", lambda x: Backward.apply(x, lambda gradient: gradient * math.nan))
plant("missing_gradient", lambda x, y: x + y.detach(), lambda x, y: x + y)
plant("wrong_in_list", lambda x: x[0] * 2 + Backward.apply(x[1], abs), lambda x: (x[0] + x[1]) * 2)
plant("changes_input", changes_input, no_grad=True)
plant("not_written_", lambda x: x * 2)
plant("wrong_write", lambda x: x.scale_(3.0).ndim, lambda x: x.mul_(2).ndim, writes="x", no_grad=True)
plant("not_sorted", lambda x: x * 2, judge=lambda trial: trial.require(trial.outputs[0] < 0, "row 3 is not sorted"))
plant("not_close", lambda x: x * 3, judge=lambda trial: trial.close(trial.outputs[0], trial.args.x, "the product"))
plant("drifts", lambda x: x * 2 + next(_calls))
plant("gradient_drifts", lambda x: Backward.apply(x, lambda gradient: gradient * next(_calls)))
plant("structure_drifts", lambda x: [x * 2] * (1 + next(_calls) % 2))
plant("raises_by_turns", lambda x: throw(ValueError("not now")) if next(_calls) % 2 else x * 2)

_PARTICULAR = "X has shape [2, 3] and float32, y -1.5e-3 or nan at 0x7f00 in /some/where.cc (at kernel.cc:12)\nmore"
plant("raises", lambda x: throw(ValueError(_PARTICULAR)))
plant("raises_at_length", lambda x: throw(RuntimeError("very " * 60 + "long")))
plant("gradient_raises", lambda x: Backward.apply(x, lambda gradient: throw(ValueError("no way back"))))
plant("not_built", lambda x: throw(RuntimeError("The kernel `planted` is not registered")))
plant("refused", lambda x: throw(ValueError("ruled out")), lambda x: throw(Refused("it is ruled out")))
plant("unjudged", lambda x: x * 2, lambda x: throw(Unjudged("it has no one answer")))
plant("bad_reference", lambda x: x * 2, lambda x: throw(KeyError("slip")))
plant("segfault", lambda x: ctypes.string_at(0))
plant("exits", lambda x: os._exit(7))
plant("dies_once", lambda x: os._exit(7) if first_time() else x * 2)
plant("dies_in_phi", lambda x: die(_TRACE.format("void phi::PlantedKernel<float, phi::CPUContext>(int)")))
plant("dies_elsewhere", lambda x: die(_TRACE.format("phi::funcs::Inner<int>(long)")))
plant("breaks_heap", lambda x: die("free(): invalid pointer\n"))
plant("hangs", lambda x: time.sleep(600))

paddle._C_ops._run_custom_op = lambda name, x: [x * (2 if name == "right" else 3)]
for _name in ("right", "wrong"):
    custom_operator(_name, x=between(1, 2), elementwise=True)(lambda x: x * 2)
