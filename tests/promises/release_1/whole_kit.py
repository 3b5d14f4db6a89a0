"""A plugin that uses every name and keyword of the kit. Stored runs hold this file's hash, so never edit it.

Where it can, a function passes only while its keyword has its effect: an unknown keyword is taken for a domain.
"""

import paddle

from apitest.catalog import kit
from apitest.catalog.kit import Args, Draw, F, Tensor, TensorSpec, Trial, torch


def enter(name, subject, right=lambda x: x * 2, **options):
    setattr(paddle, name, subject)
    kit.reference(name, **options)(right)


def domain(name, values, holds):
    """A function that raises unless its input is as the domain promises."""

    def subject(x, y=None):
        assert holds(x.numpy()), x
        return x.clone()

    enter(name, subject, lambda x, y=None: x.clone(), x=values, no_grad=True)


def own(draw: Draw, spec: TensorSpec) -> Tensor:
    assert (draw.parameter, draw.position, draw.specs.x, draw.device) == ("x", 0, spec, draw.generator.device)
    assert (spec.numel, spec.nbytes, spec.dtype) == (kit.numel(spec), 4 * kit.broadcast_numel(spec), "float32")
    small = draw.normal(spec, mean=0, std=1) + draw.anything(spec) + draw.ordinary(spec.shape, torch.float32)
    small = small + draw.integers(spec, 0, 3) + draw.chance(spec, probability=0.5) + draw.permutation(spec.numel)
    large = draw.in_chunks(spec, lambda part: draw.uniform(part, low=1000, high=1001))
    return small + large + draw.tensor(draw.args.y) + draw.integer(0, 3)


def fifty(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.uniform(spec, 50, 51)


domain("own_domain", own, lambda x: x.min() > 900)
domain("anything", kit.anything, lambda x: abs(x).max() < 11)
domain("positive", kit.positive, lambda x: x.min() > 0)
domain("above", kit.above(low=20), lambda x: x.min() > 20)
domain("between", kit.between(low=20, high=lambda args: 21), lambda x: 20 <= x.min() <= x.max() <= 21)
domain("not_zero", kit.nonzero, lambda x: x.all())
domain("probabilities", kit.probabilities, lambda x: 0 < x.min() <= x.max() < 1)
domain("gaussian", kit.normal(std=0.1, mean=50), lambda x: x.min() > 40)
domain("distinct", kit.distinct, lambda x: len(set(x)) == len(x))
domain("one_of", kit.one_of(30, 40), lambda x: set(x) <= {30, 40})
domain("constant", kit.constant(value=30), lambda x: set(x) == {30})
domain("indices", kit.indices(into="y", along=0, negative=False, unique=True), lambda x: sorted(x) == [0, 1, 2])
domain("below", kit.below(count=3), lambda x: set(x) <= {0, 1, 2})
domain("axes", kit.axes(of="y", extra=0), lambda x: sorted(x % 2) == [0, 1] and abs(x).max() <= 2)
domain("rows_of_one", kit.distributions(axis=-1), lambda x: abs(x.sum(-1) - 1).max() < 1e-3)
domain("well_conditioned", kit.well_conditioned, lambda x: torch.linalg.cond(torch.tensor(x)) < 6)
domain("positive_definite", kit.positive_definite, lambda x: torch.linalg.eigvalsh(torch.tensor(x)).min() > 0)
domain("marked", kit.usually(kit.each_element(kit.each_matrix(fifty))), lambda x: x.min() >= 50)
enter("is_coo", lambda x: x.is_sparse_coo(), lambda x: True, x=kit.sparse(kit.positive, layout="coo"), no_grad=True)

paddle.larger = paddle.maximum
kit.same("larger", twin="maximum", takes=("x", "y"), elementwise=True, takes_extremes=True)


def helped(x: Tensor, count: int = 2):
    kit.refuse_if(count < 0, "the count is negative")
    assert kit.inexact(kit.dtype_named("float32")) and kit.floating(x.long()).is_floating_point()
    x, factor = kit.promote(x, count)
    return F.relu(x) * factor, kit.UNSPECIFIED


def written(x: Tensor) -> Tensor:
    return x.mul_(2)


def same_length(args: Args) -> int:
    return kit.broadcast("x")(args)


enter("helped", lambda x, count: (paddle.nn.functional.relu(x) * int(count), x.detach()), helped)
enter("by_domains", lambda size: size.abs(), lambda size: size * 1, domains={"size": kit.positive})
enter("together", lambda x, y: y * 1, lambda x, y: x * 1, no_grad=True,
      together=lambda draw: dict.fromkeys("xy", draw.anything(draw.specs.x)))  # fmt: skip
enter("not_exact", lambda x: x * (1 + 2e-14), lambda x: x * 1, exact=lambda args: True)
enter("many_terms", lambda x: x * (2 + 2e-11), terms=lambda args: 1e8)
enter("gradient_terms", lambda x: x * 2 + (x - x.detach()) * 2e-11, gradient_terms=10**8)
enter("no_gradient", lambda x, y: x + y.detach(), lambda x, y: x + y, no_grad="y")
enter("writes", lambda x: x.scale_(2.0), written, writes="x", writes_if=lambda args: True, no_grad=True)
enter("target_", lambda x, y: y.add_(x), lambda x, y: x + y, target="y", no_grad=True)
enter("rounds", lambda x, by: x * float(torch.tensor(by).float()), lambda x, by: x * by, held_as_float32="by")
enter("coarse", lambda x: (x.astype("float32") * 2).astype("float64"), computes_in="float32")
enter("shape_only", lambda x: x * 3, shape_only=True, no_grad=True)
enter("sized", lambda x: x * 2, size=same_length, stated=True, scratch=8, overruns=True)
enter("aliased", lambda data: data * 2, aliases={"data": "x"})
enter("evaluated", lambda x: lambda: x * 2, evaluate=lambda result: result())
enter("unshared", lambda x: x * 2, unshared=("method", "in_place", "c_op"))
paddle.Tensor.unshared = paddle.Tensor.evaluated = lambda x: paddle.evaluated(x)


def by_properties(trial: Trial) -> None:
    trial.require(trial.outputs[0].shape == trial.expected[0].shape, fault="the shape is wrong")
    trial.close(trial.gradient("x"), 2 * trial.output_gradient(0), what="the gradient", terms=2, scale=1)
    trial.close(trial.rerun()[0], 2 * trial.args.x, "a second run")
    trial.compare(0)
    trial.compare_by(lambda outputs: outputs[0].abs(), what="the size")
    trial.against(lambda args: args.x + args.x)


def by_statistics(trial: Trial) -> None:
    values = kit.samples(trial, output=0, count=kit.ENOUGH // 64)
    kit.follows(trial, values, kit.uniform_cdf(low=0, high=1), what="the uniform distribution")
    kit.follows(trial, trial.draw.normal((500,)), kit.normal_cdf(mean=0, std=1), "the normal distribution")
    kit.happens(trial, values < 0.25, probability=0.25, what="a low value")


enter("by_properties", lambda x: x * 2, judge=by_properties)
enter("by_statistics", lambda x: paddle.rand(x.shape), judge=by_statistics, random=True, no_grad=True)
