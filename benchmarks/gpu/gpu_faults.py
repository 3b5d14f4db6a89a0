"""A plugin that makes `torch.tan` misbehave on a real GPU, as the first dimension of its input says."""

import os
import signal
import time
from pathlib import Path

import torch

OUT_OF_BOUNDS, ASSERTS, KILLED = 901, 902, 903
_real_tan = torch.tan


def tan(x):
    kind = x.shape[0] if x.is_cuda else None
    if kind == OUT_OF_BOUNDS:
        # One element past the end: within a cached block, so that only the sanitizer notices.
        kernel = torch.cuda._compile_kernel(Path(__file__).with_name("overrun.cu").read_text(), "overrun")
        scratch = torch.zeros(100, device=x.device)
        kernel(grid=(1, 1, 1), block=(1, 1, 1), args=[scratch, scratch.numel()])
    elif kind == ASSERTS:
        held = torch.ones(2**26, device=x.device)
        held[torch.tensor([len(held)], device=x.device)].item()
    elif kind == KILLED and not (mark := Path(os.environ["APITEST_HOME"], "killed")).exists():
        mark.touch()
        time.sleep(1)  # so that its memory is sampled
        os.kill(os.getpid(), signal.SIGKILL)
    return _real_tan(x)


torch.tan = tan
