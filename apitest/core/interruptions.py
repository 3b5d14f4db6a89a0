"""Ends of the work on a case that are not verdicts."""


class NoVerdict(Exception):
    """The case is left without a verdict, since what happened says nothing of it."""


class Interrupted(NoVerdict):
    """The run was cancelled or the worker is stopping. What is unfinished is handed back."""


class SlotLost(NoVerdict):
    """The slot's processes could not be ended. It is retired, and keeps its memory."""


class StartFailed(NoVerdict):
    """An executor died or hung before it was ready."""


class DeviceDown(NoVerdict):
    """The device says that it is unavailable, or failed the canary. It is quarantined."""


class Refused(NoVerdict):
    """The run's settings cannot work on this worker, such as a plugin that is not installed."""


class KilledOutside(NoVerdict):
    """Something other than the case killed its process. The case goes to the back."""


class Postponed(NoVerdict):
    """A fault of the service or its surroundings. The case stays unfinished until the run is resumed."""
