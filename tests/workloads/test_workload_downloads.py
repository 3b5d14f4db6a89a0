import io
import logging
import random
import tempfile
import threading
from pathlib import Path

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from apitest.core.interruptions import Interrupted, Postponed
from apitest.workloads import download
from apitest.workloads.cache import Cache
from apitest.workloads.errors import Rejected
from apitest.workloads.unpack import decoded

DATA = random.Random(0).randbytes(100_000)
GO_ON = threading.Event()


def fetch(url, cancel=GO_ON, allow=lambda size: None):
    file = io.BytesIO()
    download.fetch(url, file, cancel, allow)
    return file.getvalue()


def test_a_download_resumes_by_range_as_long_as_it_gains(server):
    server.drop_after = 10_000
    assert fetch(server.add("a", DATA)) == DATA
    assert server.sent == len(DATA)


def test_a_server_that_ignores_ranges_gives_the_same_bytes(server):
    server.drop_after, server.drops, server.ranges = 10_000, 2, False
    assert fetch(server.add("a", DATA)) == DATA
    assert server.requests[-1] == ("a", "bytes=10000-")


def test_a_file_that_changes_between_tries_is_not_spliced(server):
    server.drop_after, server.drops = 10_000, 1
    newer = DATA[::-1][:50_000]
    assert fetch(server.add("a", DATA), allow=lambda size: server.add("a", newer)) == newer


def test_a_busy_server_is_asked_again(server):
    server.statuses = [503, 429]
    assert fetch(server.add("a", DATA)) == DATA


@pytest.mark.parametrize("fault", [{"signature": "new"}, {"drop_after": 10, "ranges": False}, {"statuses": [500] * 9}])
def test_a_hopeless_download_ends_and_never_shows_its_signature(server, caplog, fault):
    caplog.set_level(logging.INFO)
    vars(server).update(fault)
    with pytest.raises(Postponed, match=server.url("a")) as caught:
        fetch(server.add("a", DATA) + "?SECRET")
    assert "SECRET" not in str(caught.value) + caplog.text


@pytest.mark.timeout(30)
def test_a_download_from_a_silent_server_stops_when_cancelled(server):
    server.silent, cancel = True, threading.Event()
    threading.Timer(0.2, cancel.set).start()
    with pytest.raises(Interrupted):
        fetch(server.url("a"), cancel)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(0, 6000), min_size=1, max_size=4), st.integers(1, 8))
def test_zstd_frames_are_joined_and_a_cut_file_is_refused(sizes, cut):
    packed = b"".join(zstandard.compress(DATA[:size]) for size in sizes)
    assert b"".join(decoded(io.BytesIO(packed), 10**6, GO_ON)) == b"".join(DATA[:size] for size in sizes)
    if len(packed) - cut >= 4:
        with pytest.raises(Rejected, match="cut short"):
            list(decoded(io.BytesIO(packed[:-cut]), 10**6, GO_ON))


def filler(size):
    def fill(file, allow):
        allow(size)
        file.write(bytes(size))
        file.flush()

    return fill


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(1, 9), max_size=30))
def test_the_cache_keeps_the_most_recently_used_that_fit_its_bound(uses):
    with tempfile.TemporaryDirectory() as folder:
        cache, expected = Cache(Path(folder), 20), []
        for size in uses:
            cache.open(str(size), filler(size), GO_ON).close()
            expected = [*(other for other in expected if other != size), size]
            while sum(expected) > 20:
                del expected[0]
            assert {path.stat().st_size for path in Path(folder).iterdir()} == set(expected)


def test_the_cache_spares_what_is_open_and_drops_what_a_dead_process_left(tmp_path):
    cache = Cache(tmp_path, 20)
    (tmp_path / "dead.partial").write_bytes(b"x")
    with cache.open("old", filler(8), GO_ON):
        for key in ("newer", "newest"):
            cache.open(key, filler(8), GO_ON).close()
        with pytest.raises(Rejected, match="raise `cache`"):
            cache.open("huge", filler(21), GO_ON)
    assert {path.name for path in tmp_path.iterdir()} == {"old", "newest"}
