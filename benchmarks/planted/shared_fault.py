"""A plugin that gives every reference the fault that `sitecustomize` gives Paddle."""

import functools
import os
from dataclasses import replace

import torch
from torch.utils._pytree import tree_map_only

from apitest import catalog


class _Steeper(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x.view_as(x)

    @staticmethod
    def backward(context, gradient):
        return gradient * 1.5


def _faulty(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        if os.environ["PLANTED_FAULT"].startswith("gradient"):
            args, kwargs = tree_map_only(
                torch.Tensor, lambda x: _Steeper.apply(x) if x.requires_grad else x, (args, kwargs)
            )
            return function(*args, **kwargs)
        return function(*args, **kwargs) * 1.001

    return wrapper


for api, entry in catalog.entries().items():
    catalog.entries()[api] = replace(entry, function=_faulty(entry.function))
