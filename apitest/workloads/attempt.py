"""One attempt at one round: stage its model and first shard, run the script, and judge and keep the result."""

import secrets
import shutil
import signal
from pathlib import Path
from threading import Event
from typing import Any

import msgspec

from apitest.core.interruptions import KilledOutside, SlotLost
from apitest.core.units import MIB
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.workloads import delta, models, results, sandbox
from apitest.workloads.bundles import Bundle
from apitest.workloads.cache import Cache
from apitest.workloads.conversation import Violation
from apitest.workloads.errors import Rejected
from apitest.workloads.execution import Ending, Execution, Place
from apitest.workloads.journal import Journal, clean
from apitest.workloads.limits import Limit
from apitest.workloads.scratch import Scratch, remove
from apitest.workloads.script.channel import REPORT, WEIGHTS
from apitest.workloads.shards import Shards
from apitest.workloads.spec import MODEL_LINK, Spec
from apitest.workloads.weights import first_with_nan, is_safetensors

_CONVERTER = "lib/apitest/workloads/script/convert.py"


class Handover(msgspec.Struct, frozen=True):
    """What a round passes to the next, in the details of its verdict."""

    # Names the run in this machine's caches, where a name that was deleted and used again must not match.
    lineage: str = msgspec.field(default_factory=lambda: secrets.token_hex(16))
    model: models.Version | None = None
    next_shard: int = 0


class Attempt:
    def __init__(self, spec: Spec, place: Place, handover: Handover, journal: Journal, cancel: Event) -> None:
        self.spec = spec
        self.place = place
        self.handover = handover
        self.journal = journal
        self.cancel = cancel
        self.details: dict[str, Any] = {}
        state = place.home / "workloads"
        self.held = models.Held(state / "models", handover.lineage)
        self.scratch = Scratch(state / "scratch")
        self.root = self.scratch.path
        self.model = self.root / "model"
        cache = Cache(state / "cache", spec.cache)
        self.shards = Shards(spec, place.links, handover.lineage, cache, self.root, place.memory)
        self.execution = Execution(spec, place, self.scratch, journal, self.shards, cancel)

    def run(self) -> Outcome:
        try:
            outcome = self._outcome()
            training_ends = self.spec.task == "training" and outcome.verdict != Verdict.PASS
            if training_ends or self.journal.round == self.spec.rounds:
                self.held.drop()
            else:
                self.held.keep(self.model)
        finally:
            self.shards.close()
            if not self.scratch.close():
                raise SlotLost(f"a workload's folder cannot be removed: {self.root}")
        outcome.message = clean(outcome.message)
        outcome.details = {**self.journal.summary(), **self.details, **msgspec.to_builtins(self.handover)}
        outcome.output = self.journal.output()
        return outcome

    def _outcome(self) -> Outcome:
        try:
            self._stage()
            self.journal.stage = "running"
            ending = self.execution.run(f"script/{self.spec.script}", self._job())
        except Rejected as error:
            return Outcome(Verdict.BAD_CONFIG, Role.INPUTS, str(error))
        except Violation as error:
            return Outcome(Verdict.ERROR, Role.SUBJECT, f"{error}: large data belongs in save_report()")
        self.details |= ending.figures
        if limit := self._limit_passed(ending):
            self.details["limit"] = limit
        if ending.last_shard is not None:
            self._hand_over(next_shard=(ending.last_shard + 1) % len(self.spec.shards))
        if failure := self._failure(ending):
            return Outcome(failure[0], Role.SUBJECT, failure[1])
        self.journal.stage = "saving"
        try:
            return Outcome(Verdict.PASS, Role.JUDGE, self._save())
        except Rejected as error:
            return Outcome(Verdict.ERROR, Role.JUDGE, f"the script's result is refused: {error}")

    def _hand_over(self, **changes: Any) -> None:
        self.handover = msgspec.structs.replace(self.handover, **changes)

    def _stage(self) -> None:
        if self.spec.sandbox:
            sandbox.check()
        for name, text in self.spec.files.items():
            (path := self.root / "script" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        if self.spec.shards:
            self.shards.prefetch(self.handover.next_shard)
        self.model.mkdir()
        self._stage_model()
        if self.spec.shards:
            self.shards.stage(self.handover.next_shard, self.cancel)

    def _stage_model(self) -> None:
        wanted, source = self.handover.model, self.spec.model.source
        self.held.lend(self.model)
        have = models.hashes(self.model, self.cancel)
        if wanted and (wanted.folder or have == wanted.files):
            self.details["model_from"] = models.update(self.model, have, wanted, self.journal, self.cancel)
            return
        for name in have:
            (self.model / name).unlink()
        if source:
            bundle = Bundle(self.model, self.root / "staging", self.spec.unpack_limit, self.cancel)
            try:
                bundle.fetch(self.place.links.get(MODEL_LINK, source), self.spec.model.sha256, self._convert)
            except Rejected as error:
                raise Rejected(f"the model ({source}) is refused: {error}") from None
            found = models.Version(models.hashes(self.model, self.cancel))
            if wanted and found != wanted:
                raise Rejected(f"the model ({source}) has changed since the first round: start a new run")
            self._hand_over(model=found)
            self.details["model_from"] = "source"

    def _convert(self, parts: list[Path]) -> None:
        files = [str(part.relative_to(self.root)) for part in parts]
        ending = self.execution.run(_CONVERTER, self._job() | {"parameters": {"files": files}})
        if failure := self._failure(ending):
            said = ending.said
            raise Rejected(said.message if said and said.cause == "exit" else failure[1])
        taken = results.take(self.root / "work" / WEIGHTS, self.model / WEIGHTS, self.spec.unpack_limit)
        if not (taken and is_safetensors(self.model / WEIGHTS) and remove(self.root / "work")):
            raise Rejected("it could not be converted to safetensors")

    def _job(self) -> dict[str, Any]:
        spec = self.spec
        return {
            "host_id": self.place.host,
            "framework": spec.framework,
            "training": spec.task == "training",
            "device": {"torch": "cuda", "paddle": "gpu"}[spec.framework] if self.place.gpu else "cpu",
            "memory": self.place.memory,
            "host_memory": self.execution.host_memory,
            "parameters": spec.parameters,
            "batch_size": spec.batch_size,
            "steps": spec.steps,
            "round": self.journal.round,
            "rounds": spec.rounds,
            "first_shard": self.handover.next_shard,
            "shard_count": len(spec.shards),
            "model": {name: getattr(spec.model, name) for name in ("architecture", "config", "arguments")},
            "images": msgspec.to_builtins(spec.images),
        }

    def _limit_passed(self, ending: Ending) -> Limit | None:
        if ending.limit == "memory" and self.place.gpu:
            return "host_memory"
        cause = ending.said and ending.said.cause
        return "memory" if cause == "memory" else ending.limit or ("disk" if cause == "disk" else None)

    def _over(self, limit: Limit) -> tuple[Verdict, str]:
        spec, remedy = self.spec, f"or raise `{limit}` in the spec"
        if limit == "timeout":
            return Verdict.TIMEOUT, f"the round passed its time limit of {spec.timeout:g} s: lower `steps` {remedy}"
        if limit == "disk":
            need = f"the script needs more than its {spec.disk // MIB:,} MiB of disk"
            return Verdict.ERROR, f"{need}: remove the files that it is done with {remedy}"
        if limit in ("processes", "threads"):
            need = f"the script runs more than its {getattr(spec, limit):,} {limit} at once"
            return Verdict.ERROR, f"{need}: start fewer workers {remedy}"
        size = spec.host_memory if limit == "host_memory" else self.place.memory
        need = f"the script needs more than its {size // MIB:,} MiB of memory"
        return Verdict.OOM, f"{need}: lower batch_size (now {spec.batch_size}) {remedy}"

    def _failure(self, ending: Ending) -> tuple[Verdict, str] | None:
        said = ending.said
        if limit := self._limit_passed(ending):
            return self._over(limit)
        if said and said.cause != "exit":
            advice = "its traceback is in the round's output; mend the script and start a new run"
            verdict = Verdict.DEVICE_ERROR if said.cause == "device" else Verdict.ERROR
            return verdict, f"the script raised {clean(said.message, 1000)} ({advice})"
        if ending.status == 0:
            return None
        # bwrap tells of a signal as a shell does.
        status = -signal.SIGKILL if ending.status is None else ending.status
        number = status - 128 if status > 128 and not (said and said.message) else -status
        if number in (signal.SIGKILL, signal.SIGTERM):
            raise KilledOutside(f"the script was ended from outside, by {signal.Signals(number).name}")
        if 0 < number < signal.NSIG:
            return Verdict.CRASH, f"the script died ({signal.strsignal(number)}): see the round's output"
        cause = said.message if said and said.message else f"status {status}"
        return Verdict.ERROR, f"the script exited with {clean(cause, 1000)}: see the round's output"

    def _save(self) -> str:
        work, out, base = self.root / "work", self.root / "out", self.model / WEIGHTS
        if work.is_symlink() or not work.is_dir():
            raise Rejected("its folder was replaced")
        out.mkdir()
        limit = results.size_limit(base, self.execution.host_memory)
        results.take(work / REPORT, out / REPORT, limit)
        training = self.spec.task == "training"
        if training:
            self._take_model(work / WEIGHTS, out, limit)
        if not (files := sorted(out.iterdir())):
            return "the script saved no report"
        folder = results.new_folder(self.place.output, self.journal.round, self.handover.lineage)
        if training:
            found = models.hashes(out, self.cancel)
            kept = {name: found[name] for name in found if name not in (REPORT, delta.DELTA)}
            self._hand_over(model=models.Version(kept, folder))
        results.publish(files, folder)
        self.details["output"] = folder
        return f"its output is in {folder}"

    def _take_model(self, source: Path, out: Path, limit: int) -> None:
        saved, base = self.root / "saved", self.model / WEIGHTS
        if not results.take(source, saved, limit):
            raise Rejected("a training round must call save_model(); or set `task: inference` in the spec")
        if not is_safetensors(saved):
            raise Rejected(f"{WEIGHTS} is not a whole safetensors file: save it with save_model()")
        if (name := first_with_nan(saved)) is not None:
            raise Rejected(f"its weights {name[:200]!r} hold NaN, so training diverged: lower the learning rate")
        if base.exists():
            delta.make(base, saved, out / WEIGHTS, out / delta.DELTA, self.cancel)
        else:
            saved.replace(out / WEIGHTS)
        for path in self.model.iterdir():
            if path.name not in (WEIGHTS, REPORT):
                shutil.copyfile(path, out / path.name)
