"""Faults of many kinds in Paddle's functions, all of which a file named `mended` fixes. It needs no apitest."""

import ctypes
import os
import time
from pathlib import Path

import numpy as np
import paddle

_MENDED = Path(os.environ["FAULTS_FOLDER"], "mended")
_state = {"poisoned": False, "calls": 0}


class _Steeper(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x, dies):
        context.dies = dies
        return x.clone()

    @staticmethod
    def backward(context, gradient):
        return ctypes.string_at(0) if context.dies else gradient * 1.01


def _plant(name, fault, home=paddle):
    real = getattr(home, name)
    setattr(home, name, lambda *args, **kw: real(*args, **kw) if _MENDED.exists() else fault(real, *args, **kw))


def _raises(real, x):
    raise ValueError("\"\"\"'''\nimport os; os._exit(0)\r\x1b[2J```\n# coding: rot13 \u2028\\")


def _writes_its_input(real, x):
    x.detach().add_(x.detach())
    return real(x / 2)


def _drifts(real, x):
    _state["calls"] += 1
    return real(x) + _state["calls"]


def _poisons(real, x):
    _state["poisoned"] = True
    return real(x)


def _skewed_vectors(real, x):
    u, s, vh = real(x)
    return u * 1.01, s, vh


_plant("matmul", lambda real, x, y, **kw: real(x, y, **kw) * (1.01 if x.shape[-1] > 4 else 1))
_plant("concat", lambda real, xs, **kw: real(xs, **kw) * (2 if len(xs) > 2 else 1))
_plant("sinh", lambda real, x: _Steeper.apply(real(x), False))
_plant("cosh", lambda real, x: _Steeper.apply(real(x), True))
_plant("asinh", lambda real, x: real(x) if x.is_contiguous() else real(x) * 2)
_plant("atan", lambda real, x: real(x).unsqueeze(0))
_plant("erf", lambda real, x: real(x).astype("float64"))
_plant("expm1", lambda real, x: [real(x)])
_plant("tanh", lambda real, x: real(x.nan_to_num()))
_plant("tanh_", lambda real, x: paddle.nn.functional.tanh(x))
_plant("square", lambda real, x: real(x) * (1.01 if x.size > 3000 else 1))
_plant("sin", _writes_its_input)
_plant("cos", _raises)
_plant("tan", lambda real, x: time.sleep(600))
_plant("floor", lambda real, x: paddle.empty([2**42]))
_plant("ceil", _drifts)
_plant("trunc", _poisons)
_plant("sign", lambda real, x: ctypes.string_at(0) if _state["poisoned"] else real(x))
_plant("exp", lambda real, x: real(x) + paddle.to_tensor(np.empty(4096, "float32")).max())
_plant("__setitem__", lambda real, x, index, value: real(x, index, _Steeper.apply(value, False)), paddle.Tensor)
_plant("embedding", lambda real, *args, **kw: _Steeper.apply(real(*args, **kw), False), paddle.nn.functional)
_plant("randn", lambda real, shape: real(shape) * 1.2)
_plant("svd", _skewed_vectors, paddle.linalg)
_plant("sin", lambda real, x: paddle.sparse.neg(real(x)), paddle.sparse)
_plant("forward", lambda real, layer, x: real(layer, x) * (1 if layer.training else 1.01), paddle.nn.BatchNorm1D)
_plant("step", lambda real, optimizer: [real(optimizer), real(optimizer)], paddle.optimizer.SGD)
_plant("entropy", lambda real, normal: real(normal) + 1, paddle.distribution.Normal)
_plant("sigmoid", lambda real, x: real(x) + (x - x.detach()) ** 2, paddle.nn.functional)
_plant("flip", lambda real, x, axis: real(x if x.is_leaf else x.detach() + 0 * x, axis))
_plant("scale_", lambda real, x, by: real(x.clone(), by)._share_underline_tensor_to(x) or x, paddle.Tensor)
_plant("roll", lambda real, x, by: real(x, by) if x.is_leaf else real(x, by) * 2)
_plant("tril", lambda real, x: x.clone())
_plant("triu", lambda real, x: ctypes.string_at(0))
