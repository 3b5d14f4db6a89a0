"""Random operators that draw whole numbers."""

from __future__ import annotations

from typing import Any

from apitest.catalog.creation import SHAPED
from apitest.catalog.kit import (
    ENOUGH,
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    arg,
    between,
    describe,
    follows,
    happens,
    positive,
    probabilities,
    reference,
    refuse_if,
    torch,
    uniform_cdf,
)
from apitest.catalog.operands import Holds, common_shape, require_broadcast_to, require_kind, require_rank
from apitest.catalog.sampling import sampled


def _limits(low: int, high: int | None) -> tuple[int, int]:
    low, high = (0, low) if high is None else (low, high)
    refuse_if(low >= high, "the range must not be empty")
    return low, high


def _evenly(trial: Trial, drawn: Tensor, values: Tensor, low: int, high: int) -> None:
    if values.dtype == torch.bool:
        return happens(trial, ~values, (low <= 0 < high) / (high - low), "a zero")
    least, most = torch.tensor([low, high - 1], device=values.device).to(values.dtype)
    trial.require((drawn >= least) & (drawn <= most), "a value is out of range")
    # Beyond this, a float dtype or the float64 of the test skips whole numbers.
    held = 2 / torch.finfo(values.dtype).eps if values.is_floating_point() else 2**53
    if max(-low, high) <= held:
        follows(trial, values, uniform_cdf(low - 1, high - 1), "the uniform distribution", whole=True)
    else:
        values = values if values.is_floating_point() else values.double()
        follows(trial, values, uniform_cdf(low - 0.5, high - 0.5), "the uniform distribution")
    if len(values) >= 40 * (high - low):  # an end is then missed with a probability of exp(-40)
        trial.require(values.min() == least and values.max() == most, "an end of the range never comes")
    return None


def _integers(trial: Trial, args: Args, values: Tensor) -> None:
    _evenly(trial, args.drawn, values, *_limits(args.low, args.high))


@reference("randint", **sampled(_integers), **SHAPED)
def randint(
    low: int = 0, high: int | None = None, shape: tuple[int, ...] = (1,), dtype: torch.dtype | None = None
) -> Tensor:
    refuse_if(any(size < 0 for size in shape), "a size is negative")
    return torch.randint(*_limits(low, high), shape, dtype=dtype or torch.int64)


@reference("randint_like", **sampled(_integers, "x"))
def randint_like(x: Tensor, low: int = 0, high: int | None = None, dtype: torch.dtype | None = None) -> Tensor:
    dtype, (least, end) = dtype or x.dtype, _limits(low, high)
    refuse_if(dtype.is_complex, "the values are real")
    if not dtype.is_floating_point and dtype != torch.bool:
        refuse_if(least < torch.iinfo(dtype).min or end - 1 > torch.iinfo(dtype).max, f"the range does not fit {dtype}")
    return randint(low, high, x.shape).to(dtype)


def _up_to(x: Tensor, to: int | None) -> int:
    require_kind(Holds.REAL, x)
    if to is not None:
        return to
    return int(2 / torch.finfo(x.dtype).eps) + 1 if x.is_floating_point() else torch.iinfo(x.dtype).max


@reference(
    "Tensor.random_",
    aliases={"from": "from_"},
    **sampled(lambda trial, args, values: _evenly(trial, args.drawn, values, args.from_, _up_to(args.x, args.to)), "x"),
)
def random_(x: Tensor, from_: int = 0, to: int | None = None, *, generator: None = None) -> Tensor:
    return randint_like(x, from_, _up_to(x, to))


def _shuffled(trial: Trial) -> None:
    size = 2048 if trial.outputs[0].itemsize > 2 else 256
    for order in trial.outputs[0], trial.rerun(n=size)[0]:
        places = torch.arange(len(order), device=order.device)
        trial.require(order.sort().values == places.to(order.dtype), "the values are no permutation")
        half = len(order) // 2
        happens(trial, order[: 2 * half : 2] < order[1::2], 0.5, "a rise between neighbours")
        happens(trial, order[:half] < order[half : 2 * half], 0.5, "a rise from the first half to the second")


@reference("randperm", judge=_shuffled, random=True, size=lambda args: args.n, stated=True)
def randperm(n: int, dtype: torch.dtype | None = None) -> Tensor:
    refuse_if(n < 0, "n must not be negative")
    return torch.randperm(n, dtype=dtype or torch.int64)


def _coin(trial: Trial, args: Args, values: Tensor) -> None:
    chance = args.x if args.p is None else args.p
    trial.require((values == 0) | (values == 1), "a value is neither 0 nor 1")
    happens(trial, values == 1, chance, "a one")
    if isinstance(chance, torch.Tensor):
        likely = chance > 0.5
        happens(trial, values[likely] == 1, chance[likely], "a likely one")


def _require_chance(p: Any, x: Tensor) -> None:
    require_kind(Holds.FLOAT, x, p)
    if isinstance(p, Tensor):
        require_broadcast_to(x.shape, p.shape)
    refuse_if(p is not None and not torch.as_tensor((p >= 0) & (p <= 1)).all(), "a probability must lie in [0, 1]")


@reference("bernoulli", x=probabilities, p=probabilities, **sampled(_coin, "x"))
def bernoulli(x: Tensor, p: float | None = None) -> Tensor:
    _require_chance(p, x)
    return torch.bernoulli(x if p is None else torch.full_like(x, p))


@reference("bernoulli_", "Tensor.bernoulli_", p=probabilities, **sampled(_coin, "x", "p"))
def bernoulli_(x: Tensor, p: Any = 0.5) -> Tensor:
    _require_chance(p, x)
    return torch.empty_like(x).bernoulli_(p)


def _poisson(trial: Trial, args: Args, values: Tensor) -> None:
    def cdf(count: Tensor) -> Tensor:
        return torch.special.gammaincc(count.clamp(min=0) + 1, args.x.double()) * (count >= 0)

    trial.require(values >= 0, "a count is negative")
    follows(trial, values, cdf, "Poisson's distribution", whole=True)


@reference("poisson", x=positive, **sampled(_poisson, "x"))
def poisson(x: Tensor) -> Tensor:
    require_kind(Holds.FLOAT, x)
    return torch.poisson(x.detach())


_MOST_TRIALS, _MOST_SUMMED = 30, 300


def _binomial(trial: Trial, args: Args, values: Tensor) -> None:
    count, chance = args.count.double(), args.prob.double()
    trial.require((values >= 0) & (values <= count), "a count is out of range")
    if count.numel() and count.max() > _MOST_SUMMED:
        raise Unjudged("the judge cannot sum the distribution of so many trials")

    def cdf(successes: Tensor) -> Tensor:
        mass, total = (1 - chance) ** count, torch.zeros_like(count)
        for each in range(int(count.max()) + 1):
            total += mass * (each <= successes)
            mass = mass * (count - each) * chance / ((each + 1) * (1 - chance))
        return total

    follows(trial, values, cdf, "the binomial distribution", whole=True)


@reference(
    "binomial",
    count=lambda draw, spec: draw.integers(spec, 0, _MOST_TRIALS + 1),
    prob=probabilities,
    **sampled(_binomial, "count", "prob"),
)
def binomial(count: Tensor, prob: Tensor) -> Tensor:
    require_kind(Holds.REAL, count)
    require_kind(Holds.FLOAT, prob)
    common_shape(count.shape, prob.shape)
    return torch.binomial(*torch.broadcast_tensors(count.float(), prob.float())).long()


def _geometric(trial: Trial, args: Args, values: Tensor) -> None:
    follows(
        trial,
        values,
        lambda trials: 1 - (1 - args.probs) ** trials.clamp(min=0),
        "the geometric distribution",
        whole=True,
    )


@reference("geometric_", "Tensor.geometric_", probs=probabilities, **sampled(_geometric, "x", "probs"))
def geometric_(x: Tensor, probs: Any) -> Tensor:
    _require_chance(probs, x)
    refuse_if(not isinstance(probs, Tensor) and not probs, "probs must be positive")
    return (torch.empty_like(x).exponential_() / -torch.log1p(-torch.as_tensor(probs))).ceil().to(x.dtype)


def _weights(draw: Draw, spec: TensorSpec) -> Tensor:
    """Uneven, not summing to 1, and with zeros as long as enough categories are left."""
    weights = draw.uniform(spec, -2, 1).exp_()
    if spec.shape and spec.shape[-1] >= 2 * draw.args.num_samples:
        weights[..., 1::3] = 0
    return weights


def _picks_follow(trial: Trial, weights: Tensor, picks: Tensor) -> None:
    steps = torch.cat([torch.zeros_like(weights[:, :1]), weights.cumsum(1)], 1) / weights.sum(1, keepdim=True)
    follows(trial, picks, lambda index: steps.gather(1, index.long() + 1), "the given weights", whole=True)


def _categories(trial: Trial) -> None:
    args = trial.args
    if not trial.outputs[0].numel():
        return
    given = torch.atleast_2d(args.x)
    many = given[:1].expand(min(max(1, 4 * ENOUGH // max(given.shape[1], args.num_samples)), ENOUGH // 8), -1)
    for rows, picks in (given, torch.atleast_2d(trial.outputs[0])), (many, trial.rerun(x=many)[0]):
        weights = rows.double()
        trial.require((picks >= 0) & (picks < weights.shape[1]), "an index is out of range")
        trial.require(weights.gather(1, picks) > 0, "a category of weight 0 is drawn")
        if args.replacement:
            _picks_follow(trial, weights, picks)
            continue
        trial.require(picks.sort(1).values.diff(dim=1) != 0, "a category is drawn twice")
        _picks_follow(trial, weights, picks[:, :1])
        if args.num_samples > 1:
            _picks_follow(trial, weights.scatter(1, picks[:, :-1], 0), picks[:, -1:])


@reference(
    "multinomial",
    x=_weights,
    num_samples=between(1, 2),
    judge=_categories,
    random=True,
    size=lambda args: args.x.numel // args.x.shape[-1] * args.num_samples * 2 + 6 * args.x.numel,
)
def multinomial(x: Tensor, num_samples: int = 1, replacement: bool = False) -> Tensor:
    require_kind(Holds.FLOAT, x)
    require_rank((1, 2), x)
    refuse_if(num_samples < 1 or not x.shape[-1], "there must be a sample, and a category to draw it from")
    refuse_if(num_samples > x.shape[-1] and not replacement, "there are too few categories")
    return torch.multinomial(x, num_samples, replacement)


_BOUNDS = {"low": arg.always((0, -5, 1)), "high": arg.always((2, 7, 100))}
describe("randint", **_BOUNDS, dtypes=arg.INTS)
describe("randint_like", **_BOUNDS)
describe("Tensor.random_", from_=arg.never, to=arg.always((2, 7, 100)))
describe("randperm", n=arg.size("N", 1), dtypes=arg.INTS)
describe("bernoulli", "bernoulli_", p=arg.fraction)
describe("bernoulli_", x="*S", p=arg.always("~S"))
describe("binomial", count=arg.integers("*S"), prob="*S")
describe("geometric_", probs=arg.proper_fraction)
describe("multinomial", x="C|N C", num_samples=arg.at_least(1, lambda c: (c.C + 1) // 2))
