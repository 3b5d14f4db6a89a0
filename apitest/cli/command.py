"""What all commands do alike."""

import logging
from collections import Counter
from typing import Any

from typer.core import TyperCommand

from apitest.core import streams

log = logging.getLogger(__name__)

# These may print without end, and their exit code is no verdict.
_PRINTERS = ("results", "derive")


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for option, count in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            switch = getattr(option, "is_flag", False) and not option.secondary_opts
            if count > 1 and not (option.multiple or switch):
                flags = "/".join([option.opts[0], *option.secondary_opts])
                log.warning("%s is given %d times, and only the last counts", flags, count)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        if self.name in _PRINTERS:
            streams.end_with_stdout()
        return super().invoke(ctx)
