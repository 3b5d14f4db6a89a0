"""What a large log folder costs, in CPU seconds: python benchmarks/log_folder.py [LINES]"""

import resource
import sys
import tempfile
import time
from pathlib import Path

from apitest.cases.sources import to_case
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.reports import log_folder

FRESH = 5000


def line(number):
    shape = f"[{number % 997}, {number // 997}]"
    return f'paddle.add(Tensor({shape},"float32"), Tensor({shape},"float32"), )'


def passed(text):
    return Result(to_case(text).id, text, "paddle.add", "pass", "judge", "", 0, False, False, None, "", "", {}, "", 0)


def main(size):
    with tempfile.TemporaryDirectory() as name:
        path, text = Path(name), "".join(sorted(f"{line(number)}\n" for number in range(size)))
        for file in (log_folder.CHECKPOINT, log_folder.class_file("pass")):
            (path / file).write_text(text)
        log_folder.log.Log(path).append(log_folder.log.block(each, "pass", "") for each in text.splitlines())
        del text
        began = time.process_time()
        with log_folder.opened(path) as folder:
            print(f"opening {size:,} lines: {time.process_time() - began:.1f} s")
            for what, first in (("new", size), ("retested", 0)):
                results = [passed(line(number)) for number in range(first, first + FRESH)]
                began = time.process_time()
                folder.add(results, Options())
                folder.save()
                print(f"saving {FRESH:,} {what} lines: {time.process_time() - began:.2f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MiB")


main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
