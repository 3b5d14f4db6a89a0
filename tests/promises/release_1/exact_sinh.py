"""Inputs are drawn through sinh, whose last bit Torch leaves to the CPU. With this, they are the same on every CPU."""

import mpmath
import torch


def _exact(values):
    with mpmath.workprec(100):
        exact = [float(mpmath.sinh(each)) for each in values.flatten().tolist()]
    return values.copy_(torch.tensor(exact, dtype=torch.float64).reshape(values.shape))


torch.Tensor.sinh_ = _exact
