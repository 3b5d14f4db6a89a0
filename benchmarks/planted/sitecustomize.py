"""Plants a fault in Paddle's functions as soon as Paddle is imported. apitest has no hook for this.

PLANTED_FAULT names the fault, PLANTED_APIS a file of APIs, and PLANTED_LOG a file that gets the name of an API each
time the fault changes one of its results.
"""

import ctypes
import functools
import importlib.util
import os
import sys
from pathlib import Path


def _last_only(values):
    values = values.copy()
    values.reshape(-1)[-1:] += 0.01 * abs(values.reshape(-1)[-1:]) + 0.01 * abs(values).mean()
    return values


def _through(dtype):
    def rounded(values):
        return values.real.astype(dtype) + (1j * values.imag.astype(dtype) if values.dtype.kind == "c" else 0)

    return rounded


# What is done to each float output, or else to the gradient of each input.
OUTPUT_FAULTS = {
    "off by 0.1%": lambda values: values * 1.001,
    "off by 10%": lambda values: values * 1.1,
    "through float16": _through("float16"),
    "through float32": _through("float32"),
    "last element": _last_only,
}
GRADIENT_FAULTS = {"gradient off by 0.4%": lambda values: values * 1.004, "gradient off by 50%": lambda v: v * 1.5}
IN_PLACE_FAULTS = ("in place, off by 0.1%", "in place, not written")
FAULTS = (*OUTPUT_FAULTS, *GRADIENT_FAULTS, *IN_PLACE_FAULTS)


def plant(paddle, fault, apis, log):
    import numpy as np

    cast, to_tensor, assign = paddle._C_ops.cast, paddle.to_tensor, paddle._C_ops.assign
    floats = (paddle.float16, paddle.bfloat16, paddle.float32, paddle.float64, paddle.complex64, paddle.complex128)
    running = []

    def is_float(x):
        return isinstance(x, paddle.Tensor) and x.is_dense() and x._is_initialized() and x.dtype in floats and x.size

    def note(api):
        with log.open("a") as file:
            print(api, file=file)

    def spoiled(api, tensor, change):
        wide = paddle.complex128 if tensor.dtype in floats[4:] else paddle.float64
        before = cast(tensor, wide).numpy()
        with np.errstate(all="ignore"):
            after = cast(to_tensor(np.asarray(change(before), before.dtype)), tensor.dtype)
        if not np.array_equal(before, cast(after, wide).numpy(), equal_nan=True):
            note(api)
        return after

    class Layer(paddle.autograd.PyLayer):
        @staticmethod
        def forward(context, x, api):
            context.api = api
            return spoiled(api, x, OUTPUT_FAULTS[fault]) if fault in OUTPUT_FAULTS else assign(x)

        @staticmethod
        def backward(context, gradient):
            if fault in OUTPUT_FAULTS or not is_float(gradient):
                return gradient
            return spoiled(context.api, gradient, GRADIENT_FAULTS[fault])

    def layered(api, value):
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(layered(api, each) for each in value)
        return Layer.apply(value, api) if is_float(value) else value

    def faulty(api, function, args, kwargs):
        if fault in OUTPUT_FAULTS:
            return layered(api, function(*args, **kwargs))
        if fault in GRADIENT_FAULTS:
            return function(*layered(api, args), **{name: layered(api, each) for name, each in kwargs.items()})
        if not (args and is_float(args[0])):
            return function(*args, **kwargs)
        if fault == "in place, not written":
            result = function(assign(args[0]), *args[1:], **kwargs)
            if not np.array_equal(result.numpy(), args[0].numpy(), equal_nan=True):
                note(api)
            return result
        result = function(*args, **kwargs)
        if is_float(result) and result.is_contiguous():
            wrong = spoiled(api, result.detach(), OUTPUT_FAULTS["off by 0.1%"])
            ctypes.memmove(result.data_ptr(), wrong.data_ptr(), int(result.size) * result.element_size())
        return result

    def wrap(api, function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            # One API is written with others: only the one that the line calls is to be wrong.
            if running or not sys._getframe(1).f_globals["__name__"].startswith("apitest"):
                return function(*args, **kwargs)
            running.append(api)
            try:
                return faulty(api, function, args, kwargs)
            finally:
                running.pop()

        return wrapper

    for api in apis:
        *path, name = api.split(".")[1:]
        owner = functools.reduce(getattr, path, paddle)
        setattr(owner, name, wrap(api, getattr(owner, name)))


class _AfterPaddle:
    def find_spec(self, name, path, target=None):
        if name != "paddle":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        sys.meta_path.insert(0, self)
        load = spec.loader.exec_module

        def load_and_plant(module):
            load(module)
            apis = Path(os.environ["PLANTED_APIS"]).read_text().split()
            plant(module, os.environ["PLANTED_FAULT"], apis, Path(os.environ["PLANTED_LOG"]))

        spec.loader.exec_module = load_and_plant
        return spec


if "PLANTED_FAULT" in os.environ:
    sys.meta_path.insert(0, _AfterPaddle())
