"""Results saved by one run, to stand as a side in another. docs/reference/file-formats.md gives the format."""

import json
import weakref
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from apitest.cases.model import Call
from apitest.catalog import Entry
from apitest.catalog.kit import UNSPECIFIED, inexact
from apitest.core.verdicts import Role
from apitest.executor.compare.values import chunks
from apitest.executor.failures import Failure, Kind
from apitest.executor.inputs.case import Case, Spread
from apitest.executor.inputs.layout import packed, real_parts
from apitest.executor.sides.base import Result, Setup, Side
from apitest.executor.sides.recording_store import RecordingStore

_VERSION = 1
_KEY = "apitest"


class _Unusable(Exception):
    """There is a recording, but nothing may be concluded from it."""


class Recorder(Side):
    """A side whose first result for each case is also saved."""

    def __init__(self, side: Side, url: str) -> None:
        super().__init__(side.setup)
        self._side = side
        self.amp_dtype = side.amp_dtype
        self._store = RecordingStore(url, writing=True)
        self._saved: weakref.WeakSet[Case] = weakref.WeakSet()

    def admit(self, call: Call, entry: Entry | None) -> None:
        self._side.admit(call, entry)

    def litter(self, sizes: list[int], byte: int) -> None:
        self._side.litter(sizes, byte)

    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        result = self._side.run(case, backward, attempt)
        self.suspect = self._side.suspect
        # Running out of memory, or a broken device, says nothing about the call.
        fatal = result.failure and result.failure.kind in (Kind.MEMORY, Kind.DEVICE)
        if not (attempt or fatal or case in self._saved):
            self.setup.announce(Role.INPUTS)  # the store's time is no side's
            self._store.write(_name(self.setup, case.id), self._encoded(case, result))
            self._saved.add(case)
        return result

    def _encoded(self, case: Case, result: Result) -> bytes:
        tensors: dict[str, Tensor] = {}

        def encode(name: str, value: Any) -> dict[str, Any]:
            if isinstance(value, Tensor):
                # Safetensors has no complex128, and takes no tensors that share memory.
                tensors[name] = real_parts(value).to("cpu", copy=True, memory_format=torch.contiguous_format)
                return {"complex_tensor" if value.is_complex() else "tensor": name}
            if value is None or type(value) in (bool, int, str):
                return {"value": value}
            if type(value) in (float, complex):
                return {type(value).__name__: repr(value)}
            return {"unspecified" if value is UNSPECIFIED else "object": type(value).__name__}

        failure = result.failure
        header = {
            "version": _VERSION,
            "case": case.id,
            "side": self.setup.options.subject,
            "inputs": _digest([item.value for item in case.inputs]),
            "output_gradients": {at: _digest([value]) for at, value in case.fed.items()},
            "judge": case.judge,
            "spread": case.spread.name.lower(),
            "amp": self.amp_dtype and str(self.amp_dtype).removeprefix("torch."),
            "structure": result.structure,
            "outputs": [encode(f"output.{at}", value) for at, value in enumerate(result.outputs)],
            "changed": {at: encode(f"changed.{at}", value) for at, value in result.changed.items()},
            "gradients": {at: encode(f"gradient.{at}", value) for at, value in result.gradients.items()},
            "failure": failure
            and {"kind": failure.kind.name.lower(), "backward": result.has_outputs, "message": failure.message},
        }
        return safetensors.torch.save(tensors, {_KEY: json.dumps(header)})


class RecordedSide(Side):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._store = RecordingStore(setup.device, writing=False)
        self._read = lru_cache(maxsize=1)(self._store.read)

    def drawn_as(self, case_id: str) -> tuple[int, Spread]:
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # `run` says what is wrong with it
            header = _header(self._read(_name(self.setup, case_id)) or b"")
            return int(header["judge"]), Spread[header["spread"].upper()]
        return 1, Spread.ORDINARY

    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        if attempt:
            return Result(failure=Failure(Kind.UNJUDGED, self.stages[0], "a recording cannot be run again"))
        self.setup.announce(Role.INPUTS)  # the store's time is no side's
        name = _name(self.setup, case.id)
        data = self._read(name)
        if data is None:
            return Result(failure=self._lacking(f"the case has no recording\nlooked for {name}"))
        try:
            return self._decoded(case, data, backward)
        except _Unusable as error:
            return Result(failure=self._lacking(f"{error}\nin {name}"))
        except (safetensors.SafetensorError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
            return Result(failure=self._lacking(f"the recording cannot be read\n{name}: {error!r:.200}"))

    def _lacking(self, message: str, backward: bool = False) -> Failure:
        """Neither kind is a refusal of the call, so neither makes a case `invalid` or an `error`."""
        return Failure(Kind.UNJUDGED if self.setup.role is Role.SUBJECT else Kind.SLIP, self.stages[backward], message)

    def _decoded(self, case: Case, data: bytes, backward: bool) -> Result:
        tensors = safetensors.torch.load(data)
        header = _header(data)
        if header["version"] != _VERSION:
            raise _Unusable(f"the recording has format {header['version']}, which this release cannot read")
        if (header["case"], header["inputs"]) != (case.id, _digest([item.value for item in case.inputs])):
            raise _Unusable("the recording was made on other inputs: both machines need one Torch and one kind of CPU")
        if header["amp"] and not self.setup.options.amp:
            raise _Unusable("the recording was made with --amp, and this run is not")
        self.amp_dtype = header["amp"] and getattr(torch, header["amp"])

        def decode(encoded: dict[str, Any]) -> Any:
            ((kind, value),) = encoded.items()
            if kind == "object":
                raise _Unusable(f"the call returns a {value}, which a recording cannot hold")
            if kind in ("tensor", "complex_tensor"):
                tensor = tensors[value].to(self.setup.judged_on)
                return tensor if kind == "tensor" else torch.view_as_complex(tensor)
            return _PLAIN[kind](value)

        failure = header["failure"]
        result = Result([decode(each) for each in header["outputs"]], _tuples(header["structure"]))
        result.changed = {int(at): decode(each) for at, each in header["changed"].items()}
        result.has_outputs = not failure or failure["backward"]
        wanted = {str(item.index) for item in case.inputs if backward and item.wants_grad}
        if failure and (wanted or not result.has_outputs):
            result.failure = Failure(Kind[failure["kind"].upper()], self.stages[result.has_outputs], failure["message"])
        elif wanted and not header["gradients"] and any(map(_is_float, result.outputs)):
            result.failure = self._lacking("the recording has no gradients: record again, or use --no-backward", True)
        elif wanted and any(
            _digest([case.output_gradient(int(at), result.outputs[int(at)])]) != digest
            for at, digest in header["output_gradients"].items()
        ):
            result.failure = self._lacking("the recording's backward pass was fed other gradients", True)
        else:
            result.gradients = {int(at): decode(each) for at, each in header["gradients"].items() if at in wanted}
            # An older release may have asked for fewer.
            for item in case.inputs if wanted else ():
                item.wants_grad &= item.index in result.gradients
        return result


make = RecordedSide
_PLAIN: dict[str, Any] = {
    "value": lambda value: value,
    "float": float,
    "complex": complex,
    "unspecified": lambda _: UNSPECIFIED,
}


def _is_float(value: Any) -> bool:
    return isinstance(value, Tensor) and inexact(value.dtype)


def _header(data: bytes) -> dict[str, Any]:
    # The library gives the metadata only of a file on disk.
    return json.loads(json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"][_KEY])


def _name(setup: Setup, case_id: str) -> str:
    return f"{setup.options.inputs}-{setup.options.seed}/{case_id}.safetensors"


def _digest(tensors: list[Tensor]) -> str:
    digest = blake2b(digest_size=16)
    for tensor in tensors:
        digest.update(f"{tensor.dtype} {list(tensor.shape)}".encode())
        for (part,) in chunks(tensor) if tensor.numel() else ():
            digest.update(packed(part, torch.device("cpu")).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def _tuples(structure: Any) -> Any:
    return None if structure is None else tuple(map(_tuples, structure))
