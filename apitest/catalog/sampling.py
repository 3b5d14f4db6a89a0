"""Random operators. Their references give only shapes and dtypes; the values are judged as samples."""

from __future__ import annotations

from apitest.catalog.kit import ENOUGH, Tensor, Trial, follows, normal_cdf, reference, samples, torch


def _standard_normal(trial: Trial) -> None:
    for values in trial.outputs[0], samples(trial, shape=[ENOUGH]):
        if values.is_complex():
            values = torch.view_as_real(values) * 2**0.5
        follows(trial, values, normal_cdf(), "the standard normal distribution")


@reference("paddle.standard_normal", judge=_standard_normal, random=True)
def standard_normal(shape: list[int], dtype: torch.dtype | None = None) -> Tensor:
    return torch.randn(shape, dtype=dtype)
