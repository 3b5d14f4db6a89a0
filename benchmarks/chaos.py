"""The long chaos run: python -m benchmarks.chaos [FAULTS [SEED]]"""

import sys
import tempfile
import time

from tests.support.chaos import Chaos, essence, mixed_lines
from tests.support.servers import Postgres, Redis
from tests.support.site import Site


def main(count: int = 500, seed: int = 0) -> None:
    postgres, redis = Postgres("fsync=off"), Redis()
    site = Site(tempfile.mkdtemp(prefix="apitest-chaos-"), postgres.new_database(), redis.url)
    print(f"logs: {site.folder}", flush=True)
    try:
        lines = mixed_lines(slow=2400)
        expected = essence(site.run(lines, "--plugin", "faults", "--slots", "8", code=1))
        chaos, began = Chaos(site, postgres, redis, seed, lines), time.monotonic()
        try:
            chaos.rage(count, expected)
        finally:
            print(
                f"{chaos.dealt.total()} faults in {time.monotonic() - began:.0f} s: {dict(sorted(chaos.dealt.items()))}"
            )
            print(f"the slowest resume took {chaos.slowest_resume:.1f} s")
        print(f"{chaos.runs} runs of {len(expected):,} cases, each with the verdicts of the undisturbed run")
    finally:
        try:
            site.close()
            print("no process was left")
        finally:
            redis.stop()
            postgres.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
