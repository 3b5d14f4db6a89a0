"""Time and memory of a program against its number of steps: python -m benchmarks.program_length"""

import os
import resource
import time

from tests.executor.judging import outcome_of

CYCLE = ["y = paddle.sin(y)", "y = paddle.transpose(y, [1, 0])", "y = paddle.add(y, x)", "paddle.Tensor.scale_(y, 0.5)"]


def line(steps, size):
    return f'x = Tensor([{size}, {size}],"float32"); y = paddle.scale(x); ' + "; ".join((CYCLE * 16)[: steps - 1])


def measure(steps):
    before, began = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    verdict = outcome_of(line(steps, 512)).verdict
    seconds, grown = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    print(
        f"{steps} steps: {verdict}; {seconds / steps * 1e3:.0f} ms and {grown / 1024 / steps:.1f} MiB a step",
        flush=True,
    )


if __name__ == "__main__":
    outcome_of(line(5, 2))
    for count in (8, 16, 32, 64):
        # Each in a fork, whose peak starts anew.
        if not os.fork():
            measure(count)
            os._exit(0)
        os.wait()
