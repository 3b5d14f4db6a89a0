"""Paddle's static graph, with its operators and their gradients decomposed into primitives."""

from collections.abc import Callable
from typing import Any

from paddle.base import core

from apitest.executor.sides.base import Result
from apitest.executor.sides.paddle_static import StaticSide


class PrimSide(StaticSide):
    def timed(self, step: Callable[[], Any], result: Result) -> Any:
        # The switch is the process's, and the other side may be Paddle too.
        core._set_prim_all_enabled(True)
        try:
            return super().timed(step, result)
        finally:
            core._set_prim_all_enabled(False)


make = PrimSide
