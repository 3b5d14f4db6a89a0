"""A plugin that spoils one element of `torch.sin` and `torch.cumsum` past 2^31 elements, as the first size says."""

import torch

PAST, LAST, GRADIENT, SOUND = 2200001, 2200002, 2200003, 2200004
PLACE = 2**31 + 12345


def spoil(values, place):
    values.view(-1)[place] = values.view(-1)[place] * 1.25 + 5
    return values


def spoiled(real):
    def function(x, *args, **kwargs):
        if len(x) == GRADIENT:
            x.register_hook(lambda gradient: spoil(gradient.contiguous(), PLACE))
        out = real(x, *args, **kwargs)
        if len(x) in (PAST, LAST):
            spoil(out.data, PLACE if len(x) == PAST else -1)
        return out

    return function


torch.sin, torch.cumsum = spoiled(torch.sin), spoiled(torch.cumsum)
