"""What all methods of one distribution are held to."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from apitest.catalog.kit import Domain, Refused, Tensor, Trial, Unjudged, between, inexact, refuse_if, torch

if TYPE_CHECKING:
    from typing import Self

# Numbers that are independent if a sample is right, and the distribution function that they then have.
Marginals = tuple["Tensor", Callable[["Tensor"], "Tensor"]]


class Law:
    """A subclass takes Paddle's arguments and sets `twin`, the same distribution in Torch.

    It overrides what Torch lacks, or defines in another way than Paddle's documentation.
    """

    twin: Any
    # The values that `log_prob` and `cdf` are asked about.
    support: Domain = staticmethod(between(-8, 8))
    # Whether its values are whole numbers.
    whole = False
    # Convention: whether a value in the other float dtype, or in an integer one, is converted to that of the
    # parameters. The docstrings are silent, and the source does so on purpose.
    converts = counts = False
    # Whether a value may be a plain number.
    takes_numbers = False
    # Why the gradient of `log_prob` is not its derivative, if it is not.
    not_derivative: str | None = None
    # The roundings that one result is worth. Logarithms of the gamma function are large and cancel, so they count more.
    terms = 16
    # Whether `kl_divergence` is documented only for equal batch shapes.
    same_batch = False
    # The dtype of its parameters.
    dtype: torch.dtype

    def build(self, name: str, *args: Any, **named: Any) -> None:
        # Values outside a domain are for the judge to excuse, and some twins build others that take no such keyword.
        torch.distributions.Distribution.set_default_validate_args(False)
        try:
            self.twin = getattr(torch.distributions, name)(*args, **named)
        except (RuntimeError, ValueError) as error:
            # Such as shapes that do not broadcast, which some of Paddle's methods never notice.
            raise Refused(f"its arguments do not fit each other: {error}") from None

    def tensors(self, *parameters: Any, mixed: bool = True) -> list[Tensor]:
        """Numbers and lists take the dtype of the tensors. Unless `mixed`, they may not stand beside a tensor."""
        given = [each for each in parameters if isinstance(each, torch.Tensor)]
        refuse_if(not mixed and 0 < len(given) < len(parameters), "if one argument is a tensor, all must be")
        self.dtype = given[0].dtype if given else torch.get_default_dtype()
        refuse_if(not inexact(self.dtype), "the parameters must hold floats")
        if not _is_wide(self.dtype):
            raise Unjudged("only parameters in float32 and float64 are judged")
        return [self.tensor(each) for each in parameters]

    def tensor(self, value: Any) -> Tensor:
        if not isinstance(value, torch.Tensor):
            return torch.tensor(value, dtype=self.dtype)
        refuse_if(value.dtype != self.dtype, "the tensors must have one dtype")
        return value

    def value(self, value: Any) -> Tensor:
        """The argument of a method."""
        dtype = getattr(value, "dtype", None)
        refuse_if(dtype is None and not self.takes_numbers, "the value must be a tensor")
        converted = dtype and (
            self.converts if _is_wide(dtype) else self.counts and dtype in (torch.int32, torch.int64)
        )
        return value.to(self.dtype) if converted else self.tensor(value)

    @property
    def shape(self) -> torch.Size:
        """Of one draw."""
        return self.twin.batch_shape + self.twin.event_shape

    def mean(self) -> Tensor:
        return self.twin.mean

    def variance(self) -> Tensor:
        return self.twin.variance

    def stddev(self) -> Tensor:
        return self.variance().sqrt()

    def entropy(self) -> Tensor:
        return self.twin.entropy()

    def log_prob(self, value: Tensor) -> Tensor:
        return self.twin.log_prob(value)

    def prob(self, value: Tensor) -> Tensor:
        return self.log_prob(value).exp()

    def cdf(self, value: Tensor) -> Tensor:
        return self.twin.cdf(value)

    def icdf(self, value: Tensor) -> Tensor:
        return self.twin.icdf(value)

    def kl_divergence(self, other: Self) -> Tensor:
        return torch.distributions.kl_divergence(self.twin, other.twin)

    def sample(self, shape: list[int], differentiable: bool) -> Tensor:
        try:
            return self.twin.rsample(shape) if differentiable and self.twin.has_rsample else self.twin.sample(shape)
        except RuntimeError as error:
            raise Refused(f"its parameters allow no draw: {error}") from None

    def relaxed(self, temperature: float) -> Law:
        """What `rsample` draws from, where it takes a temperature."""
        raise NotImplementedError

    def marginals(self, trial: Trial, values: Tensor) -> Marginals:
        """Of a sample, for a law in float64. It may require more of the values, such as their sum."""
        return values, self.cdf

    def carried(self, values: Tensor, start: Self) -> Tensor | None:
        """What the noise that gave `values` under `start` gives under this law. Its gradient is that of `rsample`."""
        return None

    @property
    def noise_terms(self) -> float:
        """That noise is worked out from a sample that was rounded at the size of `loc`, however small `scale` is."""
        loc, scale = (getattr(self.twin, name, None) for name in ("loc", "scale"))
        if loc is None or scale is None or not scale.numel():
            return self.terms
        return self.terms + float((loc.detach().abs().clamp(min=1) / scale.detach()).nan_to_num(0, 0, 0).max()) ** 2


def _is_wide(dtype: torch.dtype) -> bool:
    return dtype.is_floating_point and dtype.itemsize >= 4


def above_zero(**numbers: Any) -> None:
    """Tensors are left to their domains."""
    for name, each in numbers.items():
        refuse_if(isinstance(each, int | float) and not each > 0, f"{name} must be positive")


def probability(probs: Any) -> None:
    refuse_if(isinstance(probs, int | float) and not 0 <= probs <= 1, "probs must lie between 0 and 1")
