"""The faults that the `faults` plugin plants, and the lines that set them off."""

from enum import IntEnum, auto


class Fault(IntEnum):
    SEGFAULT = 101
    HANG = auto()
    EXIT = auto()
    WRONG = auto()
    NOISY = auto()
    HUNGRY = auto()
    GREEDY = auto()
    KILLED_ONCE = auto()
    KILLED_ALWAYS = auto()
    GATED = auto()
    CORRUPTS = auto()
    VICTIM = auto()
    DIES_ONCE = auto()
    SLOW = auto()
    SECRETS = auto()
    CHILD = auto()
    REFERENCE_SEGFAULT = auto()
    REFERENCE_HANG = auto()
    REFERENCE_CORRUPTS = auto()
    REFERENCE_GREEDY = auto()
    REFERENCE_VICTIM = auto()
    INPUTS_GREEDY = auto()
    DEEP_SEGFAULT = auto()
    STUCK_HANDLER = auto()
    DIES_AT_THE_CAP = auto()
    WAITS_AT_THE_CAP = auto()

    def line(self, variant=1):
        return f'paddle.tan(Tensor([{self.value}, {variant}],"float32"), )'


def sound_lines(count):
    """Distinct lines that pass."""
    return [f'paddle.tanh(Tensor([{1 + index // 50}, {1 + index % 50}],"float32"), )' for index in range(count)]
