"""Plants a fault in Paddle's functions as soon as Paddle is imported. apitest has no hook for this.

PLANTED_FAULT names the fault. In PLANTED_FOLDER, `apis` lists the APIs, and `log` gets the name of one each time the
fault changes one of its results.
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


def _rms(values):
    finite = abs(values[abs(values) < 1e4])
    return (finite**2).mean() ** 0.5 if finite.size else 0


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
    "small values off": lambda values: values + 3e-7 * _rms(values),
    "through 1 + y": lambda values: (values + 1) - 1,
    "sign of zero lost": lambda values: values + 0.0,
    "off by 0.1% in both": lambda values: values * 1.001,
}
GRADIENT_FAULTS = {"gradient off by 0.4%": lambda values: values * 1.004, "gradient off by 50%": lambda v: v * 1.5}
GRADIENT_FAULTS |= dict.fromkeys(("gradient off, special inputs", "gradient off in both"), lambda values: values * 1.5)
# These count only where they move some value by 0.1% of its own size. Less than that may be rounding.
SUBTLE = ("small values off", "through 1 + y")
# The sizes of the first input at which the result is wrong.
RANGES = {"off for tiny inputs": (0, 1e-4), "off for large inputs": (100, float("inf"))}
NO_KERNEL = "(NotFound) The kernel with key (CPU, Undefined(AnyLayout), float32) of kernel `x` is not registered."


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
            given = before.astype("float32") if fault == "through 1 + y" and tensor.dtype == paddle.float32 else before
            after = cast(to_tensor(np.asarray(change(given), before.dtype)), tensor.dtype)
            now = cast(after, wide).numpy()
            changed = not np.array_equal(before, now, equal_nan=True)
            if fault in SUBTLE:
                changed = ((before != 0) & (abs(now - before) > 1e-3 * abs(before))).any()
            elif fault == "sign of zero lost":
                changed = ((before == 0) & (np.signbit(before.real) != np.signbit(now.real))).any()
        if changed:
            note(api)
        return after

    class Layer(paddle.autograd.PyLayer):
        @staticmethod
        def forward(context, x, api, change):
            context.api = api
            return spoiled(api, x, change) if change else assign(x)

        @staticmethod
        def backward(context, gradient):
            if fault not in GRADIENT_FAULTS or not is_float(gradient):
                return gradient
            return spoiled(context.api, gradient, GRADIENT_FAULTS[fault])

    def layered(api, value, change=None):
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(layered(api, each, change) for each in value)
        return Layer.apply(value, api, change) if is_float(value) else value

    def first_input(args, kwargs):
        first = next(iter((*args, *kwargs.values())), None)
        return first[0] if isinstance(first, list) and first else first

    def off_in_range(api, function, args, kwargs):
        size, (low, high) = abs(first_input(args, kwargs).numpy()), RANGES[fault]
        inside = (size > low) & (size < high)
        return layered(api, function(*args, **kwargs), lambda y: np.where(inside, y + 0.01 * (abs(y) + 1e-3), y))

    def in_float32(api, function, args, kwargs):
        first, *rest = (cast(each, paddle.float32) if is_float(each) else each for each in args)
        result = cast(function(first, *rest, **kwargs), paddle.float16)
        if fault == "half adds in float32":
            return result
        kept = np.ones(first.shape, "float32")
        kept.reshape(-1)[len(api) * 97] = 0
        wrong = cast(function(first.detach() * to_tensor(kept), *rest, **kwargs), paddle.float16).numpy()
        return layered(api, result, lambda _: wrong)

    def without_out(api, function, args, kwargs):
        note(api)
        return function(*args, **{name: value for name, value in kwargs.items() if name != "out"})

    def sharing(api, function, args, kwargs):
        result, x = function(*args, **kwargs), first_input(args, kwargs)
        if not np.array_equal(result.numpy(), x.numpy()):
            return result
        note(api)
        return paddle._C_ops.reshape(x, x.shape)

    def copying(api, function, args, kwargs):
        def copied(value):
            if isinstance(value, list | tuple):
                return [*map(copied, value)]
            if 0 not in value.shape and value._is_shared_buffer_with(first_input(args, kwargs)):
                note(api)
            return assign(value)

        return copied(function(*args, **kwargs))

    def without_kernel(api, function, args, kwargs):
        note(api)
        raise RuntimeError(NO_KERNEL)

    def unwritten(api, function, args, kwargs):
        result = function(*args, **kwargs)
        if not is_float(result):
            return result
        note(api)
        return paddle._C_ops.empty(result.shape, result.dtype, result.place)

    others = {
        **dict.fromkeys(RANGES, off_in_range),
        **dict.fromkeys(("half adds in float32", "half sum drops a term"), in_float32),
        "out ignored": without_out,
        "copy shares memory": sharing,
        "view copies": copying,
        "kernel lost": without_kernel,
        "result never written": unwritten,
    }

    def faulty(api, function, args, kwargs):
        if fault in OUTPUT_FAULTS:
            return layered(api, function(*args, **kwargs), OUTPUT_FAULTS[fault])
        if fault in others:
            return others[fault](api, function, args, kwargs)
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
            if running or not (sys._getframe(1).f_globals["__package__"] or "").startswith("apitest"):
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
            folder = Path(os.environ["PLANTED_FOLDER"])
            plant(module, os.environ["PLANTED_FAULT"], (folder / "apis").read_text().split(), folder / "log")

        spec.loader.exec_module = load_and_plant
        return spec


if os.environ.get("PLANTED_FAULT"):
    sys.meta_path.insert(0, _AfterPaddle())
