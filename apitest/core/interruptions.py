"""Ends of a batch that are not verdicts."""


class Interrupted(Exception):
    """The run was cancelled or the worker is stopping. What is unfinished is handed back."""


class SlotLost(Exception):
    """The slot's processes could not be ended. It is retired, and keeps its memory."""


class StartFailed(Exception):
    """An executor died or hung before it was ready."""


class DeviceDown(Exception):
    """The device says that it is unavailable, or failed the canary. It is quarantined."""


class Refused(Exception):
    """The run's settings cannot work on this worker, such as a plugin that is not installed."""


class KilledOutside(Exception):
    """Something other than the case killed its process. The case goes to the back."""


class Postponed(Exception):
    """A fault of the service or its surroundings. The case stays unfinished until the run is resumed."""
