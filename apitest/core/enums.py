"""`StrEnum`, which an executor on Python 3.10 lacks."""

import enum
import sys

if sys.version_info >= (3, 11):  # noqa: UP036
    StrEnum = enum.StrEnum
else:

    class StrEnum(str, enum.Enum):  # noqa: UP042
        __str__, __format__ = str.__str__, str.__format__

        @staticmethod
        def _generate_next_value_(name: str, *_: object) -> str:
            return name.lower()
