"""What a hunt has learned of one API from the verdicts so far, by the traits of its calls."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from apitest.cases.kernels import Launch
from apitest.cases.model import ITEM_BYTES, Call, DType, TensorSpec
from apitest.catalog import Entry
from apitest.core import framework_messages
from apitest.core.results import Result
from apitest.core.verdicts import Role, Verdict

Traits = frozenset[str]

# A trait that the description does not vouch for starts with this. It is tried so often before Paddle must accept it.
UNSURE, _TRIES = "?", 2
_USUAL_RANK = 6
_DEADLY = (Verdict.CRASH, Verdict.DEVICE_ERROR, Verdict.TIMEOUT, Verdict.OOM)
_REFUSALS = (Verdict.INVALID, Verdict.UNSUPPORTED, Verdict.ERROR, Verdict.BAD_CONFIG)
# A hang costs about as much time as this many crashes.
_HANG = 20


class Intent(Enum):
    VALID = auto()
    # It has a trait, such as a dtype, that the API may or may not take.
    TRY = auto()
    BROKEN = auto()


@dataclass(frozen=True, slots=True)
class Made:
    api: str
    traits: Traits
    intent: Intent


def traits_of(entry: Entry, call: Call) -> set[str]:
    found, plan = set(), entry.signature.plan(call.args, call.kwargs)
    operands = []
    for value, where in call.values():
        name, kind = plan[where[0]], type(value)
        if kind is TensorSpec and name in entry.signature.plain:
            found.add(f"{UNSURE}{name} tensor {len(where)} {len(value.shape)}")
        elif kind is TensorSpec:
            operands.append(value)
            found.update(f"{name} {each}" for each in _of_tensor(value))
            found.add(
                f"{UNSURE}out"
                if name == "out"
                else f"{UNSURE * (len(value.shape) > _USUAL_RANK)}{name} rank {len(value.shape)}"
            )
        elif kind is DType or (kind is str and value in ITEM_BYTES):
            named = value.name if kind is DType else value
            unsure = bool(operands) and named not in (operands[0].dtype, "float32")
            found.add(f"{UNSURE * unsure}{name} {named}")
        elif kind in (int, float):
            found.add(f"{name} {kind.__name__} {'-' if value < 0 else value if value in (0, 1) else '+'}")
        else:
            found.add(f"{name} {value if kind in (bool, str) else kind.__name__}")
            found.update([f"{name} is empty"] if kind in (list, tuple) and not value else ())
    return found


def _of_tensor(tensor: TensorSpec) -> list[str]:
    has = {
        tensor.dtype: True,
        "empty": not tensor.numel,
        "single": tensor.numel == 1,
        "large": tensor.numel > 1024,
        "strided": tensor.strides,
        "offset": tensor.offset,
        "no gradient" if tensor.stop_gradient else "gradient": True,
        "twice": tensor.name,
        f"values {tensor.values if type(tensor.values) is str else 'given'}": tensor.values,
    }
    return [trait for trait, holds in has.items() if holds]


def is_accepted(result: Result) -> bool:
    """Whether the subject gave a result."""
    raised = "\nThe subject: " in result.message or (result.stage.startswith(Role.SUBJECT) and result.verdict != "pass")
    return not raised and result.verdict not in (*_REFUSALS, *_DEADLY, Verdict.BAD_INPUT)


@dataclass
class Knowledge:
    tried: Counter[str] = field(default_factory=Counter)
    accepted: Counter[str] = field(default_factory=Counter)
    refused: Counter[str] = field(default_factory=Counter)
    # For each way of dying: how often, and the traits that all those calls had.
    deaths: dict[str, tuple[int, Traits]] = field(default_factory=dict)
    # The dtypes that its kernels register.
    registered: set[str] = field(default_factory=set)
    judged: int = 0
    results: int = 0
    # Whether the build lacks the API altogether.
    absent: bool = False

    def unproven(self, traits: Traits) -> list[str]:
        return [each for each in traits if each[0] == UNSURE and not self.accepted[each]]

    def is_spent(self, trait: str) -> bool:
        """Whether an unproven trait has had its tries. It gets more later, since others may have been to blame."""
        return self.tried[trait] >= _TRIES + self.judged // 400

    def appetite(self, traits: Traits) -> float:
        """The chance that a call with these traits is worth running."""
        if any(map(self.is_spent, self.unproven(traits))):
            return 0.0
        chance = 1.0
        for trait in self.refused.keys() & traits:
            refused, accepted = self.refused[trait], self.accepted[trait]
            if refused > 1 + accepted:
                chance = min(chance, (1 + accepted) / refused / 2)
        for count, shared in self.deaths.values():
            if count > 1 and shared <= traits:
                chance = min(chance, 2 / count**2)
        return chance

    def learn(self, made: Made, result: Result) -> None:
        self.judged += 1
        self.absent |= bool(framework_messages.NO_SUCH_API.match(result.message))
        if result.verdict in _DEADLY:
            # How a corrupt process dies is chance, so calls that break one rule all count as dying in one way.
            way = min(made.traits) if made.intent is Intent.BROKEN else result.group or ""
            count, shared = self.deaths.get(way, (0, made.traits))
            cost = _HANG if result.verdict == Verdict.TIMEOUT else 1
            self.deaths[way] = count + cost, shared & made.traits
        elif made.intent is Intent.BROKEN:
            return
        elif is_accepted(result):
            self.results += 1
            self.accepted.update(made.traits)
            launches = [Launch(*each) for each in result.details.get("kernels", ())]
            if forward := [each.registered for each in launches if not each.kernel.endswith("_grad")]:
                self.registered |= set.intersection(*forward)
        else:
            self.refused.update(self.unproven(made.traits) or made.traits)
