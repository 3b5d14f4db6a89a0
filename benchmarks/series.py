"""A series over Paddle 3.0.0, then 3.3.1 twice, then with a planted fault for two nights, then without it.

Usage: python -m benchmarks.series VENV_OF_3.0.0. This environment must have 3.3.1.
"""

import json
import sys
from contextlib import closing
from pathlib import Path

from benchmarks.kit import installation
from tests.support.receiver import Receiver

LINES = [
    'paddle.sin(Tensor([4],"float32"), )',
    'paddle.exp(Tensor([4],"float32"), )',
    # Wrong in both releases.
    'paddle.atleast_1d(Tensor([],"float32"), )',
    # Wrong in 3.0.0.
    'paddle.where(Tensor([3, 5],"bool"), )',
    'paddle.cumsum(Tensor([3, 4],"int32"), 0, )',
    # It crashes in 3.3.1.
    'paddle.nn.functional.prelu(Tensor([2, 3],"float32",stop_gradient=True), Tensor([1],"float32"), )',
]
# A new fault, and that of 3.0.0 again.
PLANTED = """import paddle
exp, cumsum = paddle.exp, paddle.cumsum
paddle.exp = lambda x: exp(x) * 1.01
paddle.cumsum = lambda x, axis: cumsum(x, axis).astype(x.dtype)
"""
EXP, BOTH, WHERE, CUMSUM, PRELU = (line.partition("(")[0] for line in LINES[1:])


def main(old):
    with installation() as site, closing(Receiver()) as receiver:
        source = site.write(LINES)
        site.write([PLANTED], "planted_night.py")

        def night(name, flags, code, **news):
            done = site("run", source, "--series", "nightly", "--slots", 1, *flags, env=receiver.env, timeout=600)
            found = done.returncode, receiver.news()
            print(f"{name:<12}exit {found[0]}  {found[1]}", flush=True)
            assert found == (code, [news] * bool(news)), done.stdout + done.stderr

        night("3.0.0", ["--python", old], 1, new=[BOTH, CUMSUM, WHERE])
        night("3.3.1", [], 1, new=[PRELU], fixed=[CUMSUM, WHERE])
        night("3.3.1", [], 1)
        crash = json.loads(site("bugs", "--api", PRELU, "--format", "jsonl", code=0).stdout)
        site("bugs", "set", crash["id"], "--state", "accepted", code=0)
        night("planted", ["--plugin", "planted_night"], 1, new=[EXP], returned=[CUMSUM])
        night("planted", ["--plugin", "planted_night"], 1)
        night("3.3.1", [], 0, fixed=[CUMSUM, EXP])
        print(site("bugs", code=0).stdout, site("bugs", "show", crash["id"], code=0).stdout, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
