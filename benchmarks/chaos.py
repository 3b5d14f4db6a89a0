"""The long chaos run: python -m benchmarks.chaos [FAULTS [SEED]]"""

import sys
import tempfile
import time
from contextlib import ExitStack

from tests.support.chaos import STALL_SECONDS, Chaos, essence, mixed_lines
from tests.support.links import DOWN, UP
from tests.support.servers import Postgres, Redis
from tests.support.site import Site


def main(count: int = 500, seed: int = 0) -> None:
    with ExitStack() as ending:
        ending.callback((postgres := Postgres("fsync=off")).close)
        ending.callback((redis := Redis()).stop)
        site = Site(tempfile.mkdtemp(prefix="apitest-chaos-"), postgres.new_database(), redis.url)
        print(f"logs: {site.folder}", flush=True)
        lines = mixed_lines(slow=min(800, 100 + 12 * count))
        site("run", site.write(lines), "--name", "calm", "--plugin", "faults", "--slots", "8", code=1, timeout=900)
        expected = essence(site.results("calm"))
        chaos, began = Chaos(site, postgres, redis, seed, lines), time.monotonic()
        ending.callback(chaos.close)
        try:
            chaos.rage(count, expected)
        finally:
            seconds = time.monotonic() - began
            print(f"{chaos.dealt.total()} faults in {seconds:.0f} s: {dict(sorted(chaos.dealt.items()))}")
            print(f"the slowest resume took {chaos.slowest_resume:.1f} s")
        print(f"{chaos.runs} runs of {len(expected):,} cases first ended so: {dict(chaos.endings)}")
        print("once complete, each had the verdicts of the undisturbed run")
        for server, cause in (("redis", "cannot reach Redis"), ("database", "no worker serves")):
            for direction in (UP, DOWN):
                seconds = chaos.outlast(server, direction, cause)
                print(f"with every {server} link silent {direction}, a run ended in {seconds:.0f} s: {cause}")
        print(f"the stall limit was {STALL_SECONDS} s")
    print("no process was left")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
