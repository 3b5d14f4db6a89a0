"""A script's memory, disk and processes, and what becomes of its output, through the real command."""

import json
import textwrap
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest

from apitest.runs import workload
from apitest.workloads import specfile
from tests.support.site import Site

PRELUDE = """\
import ctypes, mmap, os, threading, time
from apitest.workloads.script import current_job
job, MIB, libc = current_job(), 2**20, ctypes.CDLL(None)
libc.shmat.restype = libc.mmap.restype = ctypes.c_void_p

def fill(descriptor, mib):
    for _ in range(mib):
        os.write(descriptor, bytes(MIB))
    return descriptor

def create(name):
    return os.open(name, os.O_CREAT | os.O_RDWR)

def in_a_child(work):
    if not os.fork():
        work(), os._exit(0)
    os.wait()
"""
LIMITS = {"memory": "128MiB", "disk": "32MiB", "processes": 8, "threads": 24}
# Each is a round: its code, and the limit that it goes past.
ROUNDS = {
    "memfd": ("fill(os.memfd_create('m'), 200)", "memory"),
    "memfds of a child": (
        "os.fork() or ([fill(os.memfd_create('m'), 10) for _ in range(20)], time.sleep(60)); time.sleep(60)",
        "memory",
    ),
    "/dev/shm": ("for n in range(20): os.close(fill(create(f'/dev/shm/{n}'), 10))", "memory"),
    "a mapping that only a child touched": (
        "held = libc.mmap(None, 200 * MIB, 3, mmap.MAP_SHARED | mmap.MAP_ANONYMOUS, -1, 0)\n"
        "in_a_child(lambda: [ctypes.memset(held + n * MIB, 1, MIB) and libc.madvise(ctypes.c_void_p(held + n * MIB), "
        "MIB, mmap.MADV_DONTNEED) for n in range(200)])",
        "memory",
    ),
    "System V segments": (
        "for _ in range(20):\n"
        "    at = libc.shmat(libc.shmget(0, 10 * MIB, 0o600), None, 0)\n"
        "    ctypes.memset(at, 1, 10 * MIB), libc.shmdt(ctypes.c_void_p(at))",
        "memory",
    ),
    "shared memory counts once, and as far as it is written": (
        "os.ftruncate(file := fill(os.memfd_create('m'), 40), 100 * MIB)\n"
        "views = [mmap.mmap(each, 40 * MIB) for each in (file, file, fill(create('/dev/shm/a'), 40))]\n"
        "[view[::4096] for view in views], os.fork() or time.sleep(60), time.sleep(0.3)",
        None,
    ),
    "files": ("for n in range(4): os.close(fill(create(str(n)), 10))", "disk"),
    "a file that never ends": ("file = create('a')\nwhile True: fill(file, 1), time.sleep(0.005)", "disk"),
    "a file with no name": ("file = create('a'); os.unlink('a'); fill(file, 40)", "disk"),
    "one huge allocation": ("os.posix_fallocate(create('a'), 0, 2**30)", "disk"),
    "a locked folder": ("os.mkdir('d'); os.close(fill(create('d/a'), 40)); os.chmod('d', 0); os._exit(0)", "disk"),
    "links count once": ("fill(create('a'), 20); os.link('a', 'b'); os.symlink('/usr', 'c')", None),
    "processes": ("for _ in range(8): os.fork() or time.sleep(60)\ntime.sleep(60)", "processes"),
    "as many processes as allowed": ("for _ in range(7): os.fork() or time.sleep(60)", None),
    "threads": ("for _ in range(30): threading.Thread(target=time.sleep, args=[60]).start()", "threads"),
}


def write(site, script, **settings):
    (site.folder / "script.py").write_text(script)
    (site.folder / "spec.json").write_text(json.dumps({"script": "script.py", "task": "inference", **settings}))
    return "spec.json"


@pytest.fixture(scope="module")
def rounds(tmp_path_factory):
    branches = [
        f"if job.round == {number}:\n{textwrap.indent(code, '    ')}\n"
        for number, (code, _) in enumerate(ROUNDS.values(), 1)
    ]
    with closing(Site(tmp_path_factory.mktemp("limits"))) as site:
        site("workload", write(site, PRELUDE + "".join(branches), rounds=len(ROUNDS), **LIMITS), "--name", "w", code=1)
        yield dict(zip(ROUNDS, site.results("w").values(), strict=True))


@pytest.mark.parametrize("name", ROUNDS)
def test_a_script_is_held_to_each_limit_however_it_takes_its_share(rounds, name):
    result, limit = rounds[name], ROUNDS[name][1]
    verdict = {None: "pass", "memory": "oom"}.get(limit, "error")
    assert (result["verdict"], result["details"].get("limit")) == (verdict, limit), result
    assert not limit or f"raise `{limit}` in the spec" in result["message"]


def test_each_limit_has_a_group_of_its_own_and_the_peaks_are_told(rounds):
    assert len({rounds[name]["group"] for name in ("memfd", "files", "processes", "threads")}) == 4
    assert rounds["memfd"]["details"]["peak_memory"] > 128 << 20
    assert rounds["links count once"]["details"]["peak_disk"] >> 20 == 20
    assert rounds["as many processes as allowed"]["details"]["peak_processes"] == 8


def test_a_memfd_counts_without_the_sandbox_too(runner):
    assert runner.run(PRELUDE + ROUNDS["memfd"][0], sandbox=False, **LIMITS).verdict == "oom"


def test_a_spec_without_the_later_limits_is_stored_as_the_first_release_stored_it(runner):
    stored = workload.options(specfile.load(runner.write("pass", threads=5))[0]).workload
    assert stored.keys() & {"disk", "processes", "threads"} == {"threads"}


SAVE = "from apitest.workloads.script import current_job\ncurrent_job().save_report(1)"


def outputs(site, name):
    return [Path(row["details"]["output"]) for row in site.results(name).values()]


def test_delete_removes_a_runs_output_and_nothing_else_that_is_there(site, desk):
    spec = write(site, SAVE, output="shared")
    for name in ("old", "other"):
        site("workload", spec, "--name", name, code=0)
    (old,), (other,) = outputs(site, "old"), outputs(site, "other")
    old.with_name(f"{old.name[:-8]}00000000").mkdir()  # Of an attempt that was killed before its verdict.
    (notes := site.folder / "shared/notes.txt").touch()
    site("delete", "old", code=0)
    assert set(other.parent.iterdir()) == {other, notes}

    # What cannot be removed keeps its run, which alone knows where it is.
    with patch("shutil.rmtree", side_effect=PermissionError(13, "Permission denied")):
        assert "(Permission denied), so other is not deleted" in desk("delete", "other", code=2).err
    assert desk("delete", "other", "--keep-output").out == "deleted other\n"
    assert (other / "report.json").exists()


def test_deleting_old_runs_leaves_nothing_of_them_in_the_home(site):
    site("workload", write(site, SAVE, rounds=2), "--name", "w", code=0)
    assert [path.exists() for path in outputs(site, "w")] == [True, True]
    site("delete", "--older-than", "0s", code=0)
    assert not list(site.folder.glob("home/workloads/*/*"))
