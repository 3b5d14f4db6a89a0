"""Faults that the user can mend."""


class UsageError(Exception):
    """Bad usage or unreadable input. Commands print it as one line and exit with 2."""
