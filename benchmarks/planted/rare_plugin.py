"""A plugin that makes a result wrong whenever one of the rare faults fires, and says so in the case's output."""

import ctypes
import functools
import importlib
import os
import sys
from contextlib import suppress

import paddle
import torch
from torch.utils._pytree import tree_leaves

FIRED = "a planted fault fired"


def _spoil(result):
    tensors = [each for each in tree_leaves(result) if isinstance(each, paddle.Tensor) and each.size]
    if not tensors:
        raise RuntimeError("the planted fault refuses this call")
    dtype = getattr(torch, str(tensors[0].dtype).removeprefix("paddle."))
    first = torch.frombuffer((ctypes.c_char * dtype.itemsize).from_address(tensors[0].data_ptr()), dtype=dtype)
    if dtype.is_floating_point or dtype.is_complex:
        first.copy_(torch.where(first.isfinite(), -first - 1, 1))
    else:
        first.bitwise_not_()


def _planted(api, function, fires):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        fired = False
        # One API is written with others: only the one that the line calls is to be wrong.
        with suppress(Exception):
            fired = sys._getframe(1).f_globals["__name__"].startswith("apitest") and bool(fires(*args, **kwargs))
        result = function(*args, **kwargs)
        if fired:
            print(FIRED, flush=True)
            _spoil(args[0] if api.endswith("__setitem__") else result)
        return result

    return wrapper


for _api, _fault in importlib.import_module(os.environ["RARE_FAULTS"]).FAULTS.items():
    *_path, _name = _api.split(".")[1:]
    _owner = functools.reduce(getattr, _path, paddle)
    setattr(_owner, _name, _planted(_api, getattr(_owner, _name), _fault.fires))
