import pytest

from apitest.cases.grammar import parse
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.core.units import GIB, MIB
from apitest.devices.model import Sample
from apitest.scheduling import estimates
from apitest.scheduling.packing import Room
from apitest.store import peaks
from apitest.store.runs import StoredCase

BIG = 'paddle.exp(Tensor([1073741824],"float32"), )'


def estimate(line, **options):
    return estimates.estimate(parse(line), Options(**options))


def case(size, api="paddle.exp", floor=0):
    return StoredCase(1, 0, "id", api, "line", None, size, floor)


def test_an_estimate_covers_both_sides_tensors_but_of_a_big_case_only_the_subjects():
    # The inputs, and for each side a copy, an output and a gradient; one output gradient, and its copy.
    assert 8 * 4 * GIB < estimate(BIG, record="folder").peak < 16 * 4 * GIB
    assert 4 * 4 * GIB < estimate(BIG).peak < 7 * 4 * GIB


def test_a_check_that_holds_less_is_estimated_at_less():
    forward, smoke, accuracy, stability = (
        estimate(BIG, **options).peak
        for options in ({"check": "smoke", "backward": False}, {"check": "smoke"}, {}, {"check": "stability"})
    )
    assert forward < smoke < accuracy < stability


def test_an_output_that_dwarfs_the_inputs_is_counted():
    assert estimate('paddle.add(Tensor([65536, 1],"float32"), Tensor([1, 65536],"float32"), )').peak > 2 * 16 * GIB


def test_the_floor_is_the_inputs_or_the_stated_output():
    assert estimate(BIG).floor == 4 * GIB
    assert estimate('paddle.zeros(list[1000000,1000000,], "float32", )').floor == 4 * 10**12


def test_a_case_that_cannot_be_estimated_asks_for_one_gib():
    need = estimate('paddle.no_such_operator(Tensor([2],"float32"), )')
    room = Room(Sample("gpu.0", "box", "gpu", 0, "card", 80 * GIB, 80 * GIB), Settings())
    assert (need.known, room.ask(need.peak)) == (False, GIB)


def test_the_worst_measured_peak_corrects_only_cases_like_it(database):
    like, others = case(10 * GIB), [case(10 * GIB, "paddle.log"), case(100 * GIB), case(MIB)]
    with database.write() as conn:
        for peak in (9 * GIB, 18 * GIB, 4 * GIB):
            peaks.note(conn, Options(), case(9 * GIB), peak)
        found = peaks.corrected(conn, Options(), [like, *others])
        assert peaks.corrected(conn, Options(check="smoke"), [like]) == [like]
    assert found[0].estimate == pytest.approx(2 * 1.15 * like.estimate) and found[1:] == others


def test_a_correction_never_goes_below_the_floor(database):
    with database.write() as conn:
        peaks.note(conn, Options(), case(10 * GIB), MIB)
        assert peaks.corrected(conn, Options(), [case(10 * GIB, floor=6 * GIB)])[0].estimate == 6 * GIB


def test_joined_tensors_count_in_full_as_the_output():
    part = 'Tensor([268435456],"float32")'
    assert estimate(f"paddle.concat(list[{', '.join([part] * 8)}], )").peak > 4 * 8 * GIB


def test_a_sort_is_given_room_for_its_indices_whatever_its_dtype():
    # Each side's int64 result, and the sort's own two buffers of them.
    assert estimate('paddle.argsort(Tensor([1073741824],"int8"), )').peak > 4 * 8 * GIB
