"""`doctor --self-test`: tries on this machine's own card what apitest assumes of a framework."""

import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from apitest.cases.sources import to_case
from apitest.core import framework_messages
from apitest.core.errors import UsageError
from apitest.core.interruptions import NoVerdict
from apitest.core.options import Check, Options
from apitest.core.units import GIB, amount
from apitest.core.verdicts import Outcome, Verdict
from apitest.devices.model import GPU, kind_of
from apitest.executor.protocol import Action
from apitest.service.health import Finding, Level
from apitest.supervisor import diagnosis, sanitizer
from apitest.supervisor.here import runner_here
from apitest.supervisor.runner import Runner

_SECONDS = 60.0
_SOUND = 'paddle.tanh(Tensor([40, 9],"float32"))'
_LIBRARIES = (
    'paddle.matmul(Tensor([64, 32],"float32"), Tensor([32, 16],"float32"))',
    'paddle.nn.functional.conv2d(Tensor([2, 3, 9, 9],"float32"), Tensor([4, 3, 3, 3],"float32"))',
    'paddle.linalg.cholesky(Tensor([6, 6],"float64"))',
    'paddle.fft.fft(Tensor([4, 16],"complex64"))',
)
_ONLY_ON_GPUS = (
    'paddle.incubate.nn.functional.fused_rotary_position_embedding(Tensor([2, 4, 2, 8],"float32"))',
    'paddle.incubate.nn.functional.fused_swiglu_weighted_bwd(Tensor([4, 16],"bfloat16"), Tensor([4, 8],"bfloat16"), '
    'Tensor([4, 1],"float32"))',
)
_ONLY_ON_CPUS = 'paddle.linalg.eigvals(Tensor([3, 3],"float32"))'
_OVER_LEASE, _LEASE = f'paddle.ones([{GIB // 2}], "float32")', GIB
_BIG, _ROOM_FOR_BIG = f'paddle.logical_not(Tensor([{2**31 + 1000}],"bool"))', 7 * GIB

Seen = tuple[Level, str]


class Claim(NamedTuple):
    text: str
    test: Callable[[Runner], Seen]
    needs_gpu: bool = False
    needs_paddle: bool = False


def findings(subject: str, reference: str, devices: str | None, python: str | None) -> Iterator[Finding]:
    with runner_here(Options(subject=subject, reference=reference, timeout=_SECONDS), devices, python) as runner:
        on_gpu = kind_of(runner.allocation.devices[0]) == GPU
        for claim in _CLAIMS:
            if claim.needs_paddle and not subject.startswith("paddle"):
                yield Finding(Level.NOTE, claim.text, "not tried: it is about Paddle")
            elif claim.needs_gpu and not on_gpu:
                yield Finding(Level.NOTE, claim.text, "not tried: it needs a GPU")
            else:
                try:
                    level, seen = claim.test(runner)
                except (NoVerdict, UsageError) as error:
                    level, seen = Level.WRONG, str(error)
                yield Finding(level, claim.text, seen)


def _expected(outcome: Outcome, verdict: Verdict = Verdict.PASS, about: str = "") -> Seen:
    if outcome.verdict == verdict:
        return Level.OK, "" if verdict is Verdict.PASS else outcome.message.partition("\n")[0][:200]
    level = Level.NOTE if outcome.verdict in (Verdict.UNCHECKED, Verdict.UNSUPPORTED) else Level.WRONG
    return level, f"{about}{outcome.verdict} in {outcome.stage}, not {verdict}: {outcome.message[:600]}"


def _lines(*lines: str, **options: object) -> Callable[[Runner], Seen]:
    def test(runner: Runner) -> Seen:
        varied = runner.varied(**options)
        seen = [_expected(varied.check(case), about=f"{case.api}: ") for case in map(to_case, lines)]
        return max((level for level, _ in seen), key=list(Level).index), "\n".join(text for _, text in seen if text)

    return test


def _step(name: str, verdict: Verdict = Verdict.PASS, **options: object) -> Callable[[Runner], Seen]:
    return lambda runner: _expected(
        diagnosis.outcome_of(runner.varied(**options).act(Action.SELF_TEST, step=name)), verdict
    )


def _canary(runner: Runner) -> Seen:
    return _expected(diagnosis.outcome_of(runner.act(Action.CANARY)))


def _over_lease(runner: Runner) -> Outcome:
    capped = replace(runner.varied(check=Check.SMOKE), allocation=replace(runner.allocation, memory=_LEASE))
    return diagnosis.outcome_of(capped.attempt([to_case(_OVER_LEASE)]))


def _reads_size(runner: Runner) -> Seen:
    message = _over_lease(runner).message
    asked = framework_messages.requested_bytes(message, kind_of(runner.allocation.devices[0]) == GPU)
    return (Level.OK, "") if math.isclose(asked, 2 * GIB, rel_tol=0.05) else (Level.WRONG, message[:600])


def _no_fallback(runner: Runner) -> Seen:
    outcome = runner.check(to_case(_ONLY_ON_CPUS))
    if outcome.verdict is Verdict.PASS:
        return Level.NOTE, "linalg.eigvals passed: either this build has a GPU kernel for it, or it ran on the CPU"
    return _expected(outcome, Verdict.UNSUPPORTED)


def _sanitized(runner: Runner) -> Seen:
    command = sanitizer.parse_command(sanitizer.DEFAULT_COMMAND)
    if not shutil.which(command[0]):
        return Level.NOTE, f"not tried: {command[0]} is not on the PATH"
    return _lines(_SOUND, sanitizer=command)(runner)


def _big(runner: Runner) -> Seen:
    if runner.allocation.memory < _ROOM_FOR_BIG:
        return Level.NOTE, f"not tried: it needs {amount(_ROOM_FOR_BIG)}"
    capped = replace(runner, allocation=replace(runner.allocation, memory=_ROOM_FOR_BIG, heavy=True))
    outcome = diagnosis.outcome_of(capped.attempt([to_case(_BIG)]))
    if outcome.verdict is not Verdict.PASS:
        return _expected(outcome)
    peak = outcome.details.get("memory", {}).get("peak", 0)
    return Level.OK if peak <= _ROOM_FOR_BIG else Level.WRONG, f"{amount(peak)} in {outcome.seconds:.1f} s"


_CLAIMS = (
    Claim("an executor starts, and both sides agree on a sound call", _lines(_SOUND)),
    Claim("both sides can multiply, convolve, factor and transform in one process", _lines(*_LIBRARIES)),
    Claim("tensors of each dtype and layout reach the subject and come back", _step("hand over")),
    Claim("a big case's inputs reach the subject without a copy", _step("lend")),
    Claim("the subject cannot pass its lease", lambda runner: _expected(_over_lease(runner), Verdict.OOM)),
    Claim("the size of a failed allocation is read from its message", _reads_size),
    Claim("a case of over 2^31 elements passes within its lease", _big, needs_gpu=True),
    Claim("a failed launch is seen", _step("failed call"), needs_gpu=True, needs_paddle=True),
    Claim("a kernel's bad read is a device fault", _step("fault", Verdict.DEVICE_ERROR), needs_gpu=True),
    Claim("so is one in cuBLAS", _step("fault in a library", Verdict.DEVICE_ERROR), needs_gpu=True),
    Claim("the card works after those faults", _canary, needs_gpu=True),
    Claim("a missing GPU kernel does not run on the CPU", _no_fallback, needs_gpu=True, needs_paddle=True),
    Claim("Paddle caches nothing while Torch has its turn", _step("no cache"), needs_gpu=True, needs_paddle=True),
    Claim("the stability check can dirty the cache", _step("dirty cache", check=Check.STABILITY), needs_gpu=True),
    Claim("both sides can be timed", _lines(_SOUND, check=Check.PERFORMANCE), needs_gpu=True),
    Claim("the references of operators that only a GPU has hold", _lines(*_ONLY_ON_GPUS), needs_gpu=True),
    Claim("the sanitizer finds nothing in a sound call", _sanitized, needs_gpu=True),
)
