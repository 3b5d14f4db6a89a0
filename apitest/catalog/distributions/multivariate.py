"""Distributions of vectors and matrices. A sample is judged by each coordinate's law, given the earlier ones."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from apitest.catalog.distributions.entering import distribution
from apitest.catalog.distributions.law import Law, Marginals, above_zero
from apitest.catalog.distributions.parameters import (
    CONCENTRATION,
    LOCATION,
    Parameter,
    floats,
    magnitudes,
    shaped,
    width,
)
from apitest.catalog.distributions.samples import beta_cdf, binomial_cdf
from apitest.catalog.kit import (
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    arg,
    distributions,
    follows,
    normal_cdf,
    positive_definite,
    refuse_if,
    torch,
)
from apitest.catalog.unary import digamma

if TYPE_CHECKING:
    from typing import Self

_COMMON = "log_prob prob entropy mean variance sample "
_VECTORS = "~S width|*B *S width"
_MATRICES = ("covariance_matrix", "precision_matrix", "scale_tril")


def _from_here_on(values: Tensor) -> Tensor:
    """The sum of each element and the later ones."""
    return values.flip(-1).cumsum(-1).flip(-1)


def _near_one(trial: Trial, sums: Tensor, like: Tensor, fault: str) -> None:
    trial.require((sums - 1).abs() <= 8 * like.size(-1) * torch.finfo(like.dtype).eps, fault)


@distribution(_COMMON, value=_VECTORS, diverges=True, concentration=Parameter(CONCENTRATION.domain, pattern="~S width"))
class Dirichlet(Law):
    support = staticmethod(distributions())

    def __init__(self, concentration: Tensor) -> None:
        refuse_if(not (concentration.ndim and concentration.numel()), "concentration must have an axis and elements")
        self.build("Dirichlet", *self.tensors(concentration))
        self.terms = 1024 * concentration.size(-1) ** 2

    def _mean_log(self, weights: Tensor) -> Tensor:
        """Of the density with these weights, under this law. Torch's own digamma has a coarse gradient in float64."""
        own = self.twin.concentration
        logs = digamma(own) - digamma(own.sum(-1, keepdim=True))
        return ((weights - 1) * logs).sum(-1) + weights.sum(-1).lgamma() - weights.lgamma().sum(-1)

    def entropy(self) -> Tensor:
        return -self._mean_log(self.twin.concentration)

    def kl_divergence(self, other: Self) -> Tensor:
        return -self.entropy() - self._mean_log(other.twin.concentration)

    def marginals(self, trial: Trial, values: Tensor) -> Marginals:
        trial.require(values >= 0, "a value is negative")
        rests, weights = _from_here_on(values.double()), self.twin.concentration
        _near_one(trial, rests[..., 0], values, "a draw does not sum to 1")
        shares = (values / rests)[..., :-1].to(values.dtype)
        return shares, lambda each: beta_cdf(each, weights[..., :-1], _from_here_on(weights)[..., 1:])


@distribution(
    _COMMON,
    value=floats(_VECTORS, lambda c: shaped(c, _VECTORS, c.pick((c.shared, c.shared, "int64")))),
    total_count=arg.at_least(1, 20),
    probs=Parameter(distributions(), pattern="~S width"),
)
class Multinomial(Law):
    whole = counts = True

    def __init__(self, total_count: int, probs: Tensor) -> None:
        refuse_if(type(total_count) is not int or total_count < 1, "total_count must be a positive integer")
        refuse_if(not probs.ndim, "probs must have an axis of categories")
        self.build("Multinomial", total_count, *self.tensors(probs))
        self.support, self.terms = self._outcomes, 1024 * (total_count + 2) ** 2

    def _outcomes(self, draw: Draw, spec: TensorSpec) -> Tensor:
        if not (spec.shape and spec.numel):
            return draw.integers(spec, 0, 1)
        thrown = draw.integers((*spec.shape[:-1], self.twin.total_count), 0, spec.shape[-1])
        return thrown.new_zeros(spec.shape).scatter_add(-1, thrown, torch.ones_like(thrown))

    def entropy(self) -> Tensor:
        """Torch's own holds the count in float32."""
        count, chances = self.twin.total_count, self.twin.probs
        hits = torch.arange(count + 1, dtype=self.dtype).view(-1, *[1] * chances.ndim)
        factorials = (hits + 1).lgamma()
        ways = factorials[-1] - factorials - factorials.flip(0)
        logs = ways + hits.xlogy(chances) + (count - hits).xlogy(1 - chances)
        return (logs.exp() * factorials).sum((0, -1)) - factorials[-1].sum() - count * chances.xlogy(chances).sum(-1)

    def marginals(self, trial: Trial, values: Tensor) -> Marginals:
        rests, chances = _from_here_on(values.double()), self.twin.probs / _from_here_on(self.twin.probs)
        trial.require(values >= 0, "a count is negative")
        trial.require(rests[..., 0] == self.twin.total_count, "a draw does not sum to total_count")
        return values[..., :-1], lambda each: binomial_cdf(each, rests[..., :-1], chances[..., :-1])


def _factor(draw: Draw, spec: TensorSpec) -> Tensor:
    values = _definite(draw, spec)
    return torch.linalg.cholesky(values) if values.ndim > 1 and values.size(-1) == values.size(-2) else values


def _definite(draw: Draw, spec: TensorSpec) -> Tensor:
    return positive_definite(draw, spec) if len(spec.shape) > 1 else draw.anything(spec)


def _one_matrix(name: str, batch: str) -> Parameter:
    return Parameter(
        _factor if name == "scale_tril" else _definite,
        pattern=f"{batch} width width",
        given=lambda c: c.named("matrix", lambda: c.pick(_MATRICES)) == name,
    )


@distribution(
    _COMMON + "kl_divergence rsample",
    value=_VECTORS,
    paired={"loc": Parameter(LOCATION.domain, pattern="*S width")},
    loc=Parameter(LOCATION.domain, pattern="~S width"),
    **{name: _one_matrix(name, "~S") for name in _MATRICES},  # type: ignore[arg-type]
)
class MultivariateNormal(Law):
    same_batch = converts = True

    def __init__(
        self,
        loc: Tensor | float,
        covariance_matrix: Tensor | None = None,
        precision_matrix: Tensor | None = None,
        scale_tril: Tensor | None = None,
    ) -> None:
        matrices = zip(_MATRICES, (covariance_matrix, precision_matrix, scale_tril), strict=True)
        given = [(name, each) for name, each in matrices if each is not None]
        refuse_if(len(given) != 1, "exactly one of the three matrices must be given")
        [(name, matrix)], centre = given, torch.atleast_1d(*self.tensors(loc))
        refuse_if(matrix.shape[-2:] != (centre.size(-1),) * 2, "the matrix must be square, and as wide as loc")
        refuse_if(not matrix.is_floating_point(), "the matrix must hold floats")
        matrix = matrix.to(self.dtype)
        self.build("MultivariateNormal", centre, **{name: matrix if name == "scale_tril" else (matrix + matrix.mT) / 2})
        self.terms = 16 * centre.size(-1) ** 2

    def kl_divergence(self, other: Self) -> Tensor:
        # Convention: the documented trace, of covariances for which all of `scale_tril` is multiplied out. That decides
        # only the gradient of the zeros above its diagonal.
        ours, theirs = (each.twin.scale_tril @ each.twin.scale_tril.mT for each in (self, other))
        trace = torch.linalg.solve(theirs, ours).diagonal(dim1=-2, dim2=-1).sum(-1)
        return trace / 2 - other.log_prob(self.twin.loc) - self.entropy()

    def _whitened(self, values: Tensor) -> Tensor:
        centred = (values.double() - self.twin.loc).unsqueeze(-1)
        return (torch.linalg.inv(self.twin.scale_tril.double()) @ centred).squeeze(-1)

    def marginals(self, trial: Trial, values: Tensor) -> Marginals:
        return self._whitened(values), normal_cdf()

    def carried(self, values: Tensor, start: Self) -> Tensor:
        # Convention: the noise is multiplied by the Cholesky factor, as in Torch. Any other root would do as well.
        return self.twin.loc + (self.twin.scale_tril.double() @ start._whitened(values).unsqueeze(-1)).squeeze(-1)


def _stretched_beta(weights: Tensor) -> Callable[[Tensor], Tensor]:
    return lambda values: beta_cdf((values + 1) / 2, weights, weights)


def _correlation_factor(draw: Draw, spec: TensorSpec) -> Tensor:
    factor = _factor(draw, spec)
    return factor / factor.norm(dim=-1, keepdim=True)


@distribution(
    "log_prob prob sample:sample_shape",
    value="~S width width|*B *S width width",
    dim=arg.Argument(width, lambda c, _: [1, 0], given=True),
    concentration=replace(CONCENTRATION, domain=magnitudes(0.5, 12), given=lambda c: True),
    sample_method=("onion", "cvine"),
)
class LKJCholesky(Law):
    support = staticmethod(_correlation_factor)

    def __init__(self, dim: int = 2, concentration: Any = 1.0, sample_method: str = "onion") -> None:
        refuse_if(dim < 2, "dim must be 2 or more")
        refuse_if(sample_method not in ("onion", "cvine"), "sample_method must be onion or cvine")
        above_zero(concentration=concentration)
        self.build("LKJCholesky", dim, *self.tensors(concentration))
        self.terms = 1024 * dim**2

    def log_prob(self, value: Tensor) -> Tensor:
        refuse_if(value.shape[-2:] != self.twin.event_shape, "value must hold matrices of size dim")
        dim, eta = self.twin.dim, self.twin.concentration.unsqueeze(-1)
        rows = torch.arange(1, dim, dtype=self.dtype)
        powers = 2 * eta + dim - 3 - rows
        # The volume of each row's half sphere, under its weight.
        volumes = rows / 2 * math.log(math.pi) + (powers / 2 + 1).lgamma() - ((powers + rows) / 2 + 1).lgamma()
        return (powers * value.diagonal(dim1=-2, dim2=-1)[..., 1:].log() - volumes).sum(-1)

    def marginals(self, trial: Trial, values: Tensor) -> Marginals:
        """The partial correlations are independent, each a beta variable that is stretched from -1 to 1."""
        dim, rests = self.twin.dim, _from_here_on(values.double().square())
        trial.require(values.triu(1) == 0, "a draw is not lower triangular")
        trial.require(values.diagonal(dim1=-2, dim2=-1) >= 0, "a diagonal element is negative")
        _near_one(trial, rests[..., 0], values, "a row does not have the length 1")
        rows, columns = torch.tril_indices(dim, dim, -1, device=values.device)
        weights = self.twin.concentration.unsqueeze(-1) + (dim - 2 - columns) / 2
        partial = (values / rests.sqrt()).nan_to_num(0)[..., rows, columns].to(values.dtype)
        # Taken together, they would pass even if they had changed places.
        for at in (0, -1):
            follows(trial, partial[..., at], _stretched_beta(weights[..., at]), "the distribution")
        return partial, _stretched_beta(weights)
