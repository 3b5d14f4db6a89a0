"""The step log of a regression test, which has no Torch.

All that does not follow from the subject's results is given by its values. What a judge computes from those results
is written as NumPy calls, each of which has been seen to give what Torch gave.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

from apitest.executor.dump import as_array
from apitest.executor.scripts import literals, numpy_calls, paddle_text
from apitest.executor.scripts.numpy_calls import Proposal
from apitest.executor.scripts.step_log import Step, StepLog, tensors_in

_LABEL, _TAINTED = "_step_and_version", "_follows_the_subject"


class NumpyLog(StepLog):
    for_test = True

    def __init__(self) -> None:
        super().__init__()
        self._quoted: dict[Callable[..., Any], Step] = {}

    def label(self, tensor: Tensor, step: Step) -> None:
        with self.recording(False):
            setattr(tensor, _LABEL, (step, tensor._version))
            if step.tainted and tensor.layout == torch.strided:
                setattr(tensor.untyped_storage(), _TAINTED, True)

    def step_of(self, tensor: Tensor) -> Step:
        """No step writes in place, so a tensor that was written through another one has none."""
        with self.recording(False):
            step, version = getattr(tensor, _LABEL, (None, None))
            if step is None or version != tensor._version:
                tainted = self._is_tainted(tensor)
                step = self.add(
                    "a write", opaque=True, tainted=tainted, value=None if tainted else tensor.detach().clone()
                )
                self.label(tensor, step)
        return step

    def give_up_on(self, tensor: Tensor) -> None:
        """If NumPy cannot compute it, its values stand for it, although they may follow from the subject's results."""
        if not self._is_tainted(tensor):
            return
        seen = {self.step_of(tensor)}
        for step in reversed(self.steps):
            seen.update(step.needs if step in seen else ())
        if any(step.opaque and step.tainted for step in seen):
            with self.recording(False):
                self.label(tensor, self.add("", opaque=True, value=tensor.detach().clone()))

    def _is_tainted(self, tensor: Tensor) -> bool:
        return tensor.layout == torch.strided and hasattr(tensor.untyped_storage(), _TAINTED)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        tensors = tensors_in([args, list(kwargs.values())]) if self._recording else []
        if not any(map(self._is_tainted, tensors)):
            return func(*args, **kwargs)
        word, in_place = numpy_calls.word_for(func)
        # Taken now, since the call may write to them.
        before = {id(x): (self.step_of(x), as_array(x.to_dense()).copy()) for x in tensors} if in_place else {}
        returned = func(*args, **kwargs)
        result = args[0] if in_place else returned
        reads = word.endswith("_of") or word in ("item", "tolist", "equal", "allclose")
        changes_nothing = not in_place and any(result is each for each in tensors)
        if word in numpy_calls.BLIND or changes_nothing or not (reads or tensors_in([result])):
            return returned
        given = before or {id(x): (self.step_of(x), as_array(x.to_dense())) for x in tensors}
        method = getattr(Tensor, getattr(func, "__name__", ""), None) is func
        step, found = self.add(word, opaque=True, tainted=True), None
        # NumPy may raise anything at arguments that were meant for Torch.
        with suppress(Exception), np.errstate(all="ignore"):
            if proposal := numpy_calls.propose(word, method, args, kwargs, result):
                arrays, named = tree_map_only(Tensor, lambda x: given[id(x)][1], (proposal.args, proposal.kwargs))
                found = proposal.function(*arrays, **named)
                step = self._call_of(proposal, lambda x: str(given[id(x)][0]) if id(x) in given else literals.refuse(x))
        if reads:
            self.readings.append((self._checked(word, step, found, result), result))
        elif isinstance(result, Tensor):
            self.label(result, self._checked(word, step, found, result))
        else:
            parts = [*found] if not step.opaque and np.iterable(found) else []
            for at, each in enumerate(result):
                part = parts[at] if at < len(parts) else None
                self.label(each, self._checked(word, self.add(f"{step}[{at}]"), part, each))
        return returned

    def _call_of(self, proposal: Proposal, other: Callable[[Any], str]) -> Step:
        function, args, kwargs, form = proposal
        if form.endswith("[{}]"):
            return self.add(form.format(other(args[0]), literals.subscript(args[1], other)), tainted=True)
        if form:
            return self.add(form.format(*(literals.spelled(each, other) for each in args)), tainted=True)
        if numpy_calls.is_own(function) and function not in self._quoted:
            self._quoted[function] = self.add(paddle_text.source(function), statement=True)
        text = f"{numpy_calls.spelling(function)}({literals.arguments(args, kwargs, other)})"
        return self.add(text, needs=[self._quoted[function]] if function in self._quoted else [], tainted=True)

    def _checked(self, word: str, step: Step, found: Any, result: Any) -> Step:
        with suppress(TypeError, ValueError), np.errstate(all="ignore"):
            if found is not None and not step.opaque and numpy_calls.agrees(found, result):
                dtype = as_array(result).dtype if isinstance(result, Tensor) else None
                same = dtype is None or np.asarray(found).dtype == dtype
                return step if same else self.add(f"{step}.astype({str(dtype)!r})")
        return self.add(word, opaque=True, tainted=True)
