"""Many histories of producers, resumes, cancels, retests and deletes: python -m benchmarks.histories [SEEDS [STEPS]]"""

import sys
import tempfile
from collections import Counter
from contextlib import closing

from tests.support.histories import History
from tests.support.office import Office
from tests.support.servers import Postgres
from tests.support.site import Site


def main(seeds: int = 20, steps: int = 100) -> None:
    total: Counter[str] = Counter()
    with closing(Postgres("fsync=off")) as postgres:
        for seed in range(seeds):
            url = None if seed % 2 else postgres.new_database()
            with tempfile.TemporaryDirectory() as folder, closing(Office(Site(folder, url))) as office:
                total += (seen := History(office, seed).play(steps))
            print(f"seed {seed}, on {'Postgres' if url else 'SQLite'}: {dict(seen)}", flush=True)
    print(f"{seeds * steps:,} steps kept both promises: {dict(total)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
