"""Tallies runs of the same lines, and lists the APIs whose verdicts differ between them.

python benchmarks/tally.py a.jsonl b.jsonl ...   # each from `apitest results RUN --format jsonl`
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path


def main() -> None:
    verdicts: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for name in sys.argv[1:]:
        rows = [json.loads(line) for line in Path(name).read_text().splitlines()]
        counts = Counter(row["verdict"] for row in rows)
        passing = {row["api"] for row in rows if row["verdict"] == "pass"}
        print(f"{name}: {len(rows):,} cases, {counts['pass'] / len(rows):.2%} pass", end=", ")
        print(f"in {len(passing)} of {len({row['api'] for row in rows})} APIs; {sum(r['flaky'] for r in rows)} flaky")
        print(" ", ", ".join(f"{verdict} {count:,}" for verdict, count in counts.most_common()))
        for row in rows:
            verdicts[row["api"], row["id"]].add(row["verdict"])
    changing = Counter((api, *sorted(seen)) for (api, _), seen in verdicts.items() if len(seen) > 1)
    print(f"{changing.total()} cases differ between the runs")
    for (api, *seen), count in sorted(changing.items()):
        print(f"  {count} {api}: {' or '.join(seen)}")


if __name__ == "__main__":
    main()
