"""What a judge computes from the subject's results, written in NumPy: it must hold for other results too."""

import runpy

import numpy as np
import pytest
import torch

from apitest.executor.scripts.listing import listing
from apitest.executor.scripts.literals import Unspellable
from apitest.executor.scripts.numpy_log import NumpyLog

INDEX = [[2, 0], [1, 1], [0, 2]]


def written_twice(x):
    y = x.new_zeros(3, 3).scatter_add_(1, torch.tensor(INDEX), x[:, :2])
    y[1] = x[0, :3]
    return y.clamp_(min=0).mul_(2)


JUDGES = {
    "arithmetic": lambda x: (1 - x.double() / 3).square().sum(-1, keepdim=True) ** 0.5,
    "masks": lambda x: ~(x > 0) | x.signbit() & (x.abs().amax(0) != x),
    "products": lambda x: x.mH @ torch.diag_embed(x[:, 0]) @ x - torch.eye(4),
    "order": lambda x: x.sort(0, descending=True).values.gather(1, torch.tensor(INDEX)).diff(dim=0).flatten(),
    "places": lambda x: x.max(1).indices + torch.searchsorted(x[0].sort().values, x[1, :3], right=True),
    "choices": lambda x: torch.cat([x.where(x > 0, 7.0), torch.where(x < 0, x, 2.0)]).masked_fill(x[0] > 0, 1),
    "ranks": lambda x: torch.lerp(torch.special.ndtr(x), x.sigmoid(), x.erf()).std(0).unsqueeze(0).expand(2, 4),
    "writes": written_twice,
}


def lines_for(judge):
    with NumpyLog() as log:
        x = torch.randn(3, 4, generator=torch.Generator().manual_seed(1))
        log.label(x, log.add("given", tainted=True))
        found = judge(x)
        with log.recording(False):
            return listing(log, [log.add(str(log.step_of(found)), "found")]).lines


@pytest.mark.parametrize("judge", JUDGES.values(), ids=JUDGES)
def test_the_numpy_steps_follow_the_results_that_they_are_given(judge, tmp_path):
    (tmp_path / "steps.py").write_text("\n".join(lines_for(judge)))
    for seed in range(2, 6):
        other = torch.randn(3, 4, generator=torch.Generator().manual_seed(seed))
        found = runpy.run_path(tmp_path / "steps.py", {"np": np, "given": other.numpy()})["found"]
        np.testing.assert_allclose(found, judge(other).numpy(), 1e-5, 1e-5)


def through_a_view(x):
    whole = torch.zeros(2, 4)
    whole[0].add_(x[0])
    return whole


@pytest.mark.parametrize("judge", [through_a_view, torch.lgamma, lambda x: x.median(1).values])
def test_what_numpy_cannot_repeat_is_refused_and_never_frozen_at_its_faulty_values(judge):
    with pytest.raises(Unspellable, match="without Torch"):
        lines_for(judge)
