"""Measured peaks, through the real command on the host."""

from apitest.core.units import MIB


def test_a_heavy_case_shows_its_peak_and_corrects_the_next_estimate(site):
    line = 'paddle.exp(Tensor([12000000],"float32"), )'
    options = ("--subject", "torch", "--devices", "cpu", "--slots", "1")
    first, second = (site.run([line], *options, code=0)[line]["details"]["memory"] for _ in range(2))
    assert 6 * 45 * MIB < first["peak"] < first["estimate"] < first["lease"]
    assert second["peak"] < second["estimate"] < first["estimate"] / 2
