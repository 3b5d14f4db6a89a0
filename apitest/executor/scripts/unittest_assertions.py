"""The checks of a regression test, as Paddle's own tests write them: with `unittest` and `np.testing`."""

from typing import Any

from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.executor.compare import rounding
from apitest.executor.compare.comparison import compare
from apitest.executor.compare.rules import Fixed
from apitest.executor.compare.values import rms
from apitest.executor.dump import as_array
from apitest.executor.inputs.case import Case
from apitest.executor.scripts import numpy_functions, paddle_text
from apitest.executor.scripts.assertions import Assertion
from apitest.executor.scripts.logged_sides import Pass
from apitest.executor.scripts.step_log import Step, StepLog
from apitest.executor.sides.pair import Sides
from apitest.executor.sides.torch import Variant

# Where nothing was there to compare, the tolerance is wide: by the bytes of a float, and against Torch's own error.
_LOOSE = {2: 5e-2, 4: 1e-3, 8: 1e-5, 16: 1e-5}
_WELL_CONDITIONED = 20


class UnittestAssertion(Assertion):
    leave = "return"

    def holds(self, condition: str, message: str) -> str:
        return f"self.assertTrue({condition}, {message})"

    def _equal(self, found: Step | str, right: Step | str) -> None:
        self._say(f"self.assertEqual({found}, {right})")

    def _show(self, found: Step, name: str, right: str) -> None:
        """A failed check says it."""

    def _shape_of(self, expected: Tensor) -> Step | str:
        return str(list(expected.shape))

    def _dtype_of(self, expected: Tensor) -> str:
        return repr(as_array(expected).dtype.name)

    def _is_close(self, actual: Tensor, other: Tensor, atol: float, rtol: float) -> str:
        return f"np.allclose({self._log.step_of(actual)}, {self._log.keep(other, 'unrounded')}, {rtol:.3g}, {atol:.3g})"

    def _close(self, source: Step, actual: Tensor, expected: Tensor, atol: float, rtol: float, other: str) -> None:
        ours = self._log.add(str(source), "actual")
        self.steps += _agree(self._log, ours, self._log.keep(expected, other), actual, atol, rtol)


def _agree(log: StepLog, ours: Step, theirs: Step, like: Tensor, atol: float, rtol: float) -> list[Step]:
    # NumPy would work out the gaps of float16 in float16.
    wide = ".astype('float32')" * (inexact(like.dtype) and like.itemsize == 2)
    close = f"np.testing.assert_allclose({ours}{wide}, {theirs}{wide}, rtol={rtol:.3g}, atol={atol:.3g})"
    values = close if atol or rtol else f"np.testing.assert_array_equal({ours}, {theirs})"
    return [log.add(text, statement=True) for text in (f"self.assertEqual({ours}.shape, {theirs}.shape)", values)]


class Expected:
    """What a call that now raises or dies must give once it works, as far as that is beyond doubt."""

    def __init__(self, log: StepLog, sides: Sides, case: Case) -> None:
        self._log = log
        # Each with its tolerances: the outputs by their subscripts, and the gradients by their inputs' numbers.
        self._outputs: list[tuple[str, Tensor, tuple[float, float]]] = []
        self._gradients: list[tuple[int, Tensor, tuple[float, float]]] = []
        if not _has_one_answer(sides, case):
            return
        plain, exact = sides.translator.run(case), sides.translator.varied(Variant(float64=True)).run(case)
        if plain.failure or exact.failure or plain.structure != exact.structure:
            return
        outputs = zip(paddle_text.subscripts(plain.structure), plain.outputs, exact.outputs, strict=False)
        self._outputs = [(at, ours, room) for at, ours, truth in outputs if (room := _room(case, ours, truth))]
        # At a kink or a tie, a gradient is each framework's convention.
        for at, ours in () if any(item.planted for item in case.inputs) else plain.gradients.items():
            if ours is not None and ours.any() and (room := _room(case, ours, exact.gradients.get(at))):
                self._gradients.append((at, ours, room))

    def steps(self, run: Pass) -> list[Step]:
        checks = [(f"{run.steps[0]}{at}", value, room) for at, value, room in self._outputs]
        checks += [(f"{run.leaves[at]}.grad", value, room) for at, value, room in self._gradients if run.steps[1:]]
        found: list[Step] = []
        with self._log.recording(False, "The check"):
            read = self._log.add(paddle_text.source(numpy_functions.values_of), statement=True)
            for text, value, room in checks:
                ours = self._log.add(f"values_of({text})", "actual", [read, *run.steps])
                found += _agree(self._log, ours, self._log.keep(value, "expected"), value, *room)
        return found


def _has_one_answer(sides: Sides, case: Case) -> bool:
    entry = case.entry
    if entry is None or entry.judge or entry.random or entry.shape_only or entry.presumed or entry.computes_in:
        return False
    unusual = case.obstacle or case.doubtful or case.special or case.weights or sides.options.amp
    return not (unusual or any(item.sparse for item in case.inputs))


def _room(case: Case, expected: Any, truth: Any) -> tuple[float, float] | None:
    """The absolute and the relative tolerance. None if Torch itself comes too near to them."""
    if not (isinstance(expected, Tensor) and isinstance(truth, Tensor) and expected.shape == truth.shape):
        return None
    if not (inexact(expected.dtype) and expected.numel()):
        return (0, 0) if expected.equal(truth.to(expected.dtype)) else None
    if expected.itemsize == 1 or not expected.isfinite().all():
        return None
    floats = [item.value.dtype for item in case.inputs if inexact(item.value.dtype)]
    coarsest = max([expected.dtype, *floats], key=rounding.epsilon)
    share, scale = _LOOSE.get(coarsest.to_real().itemsize, 1.0), max(rms(truth), 1.0)
    compare(expected, truth, own := Fixed(scale=scale))
    return (share * scale, share) if own.relative * _WELL_CONDITIONED <= share < 1 else None
