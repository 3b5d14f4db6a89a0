"""Paddle's static graph, compiled by CINN."""

import paddle

from apitest.core.errors import UsageError
from apitest.executor.sides.base import Setup
from apitest.executor.sides.paddle_static import StaticSide


class CinnSide(StaticSide):
    backend = "CINN"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        # Wherever CINN cannot be used, to_static goes on without it and says nothing.
        if not paddle.is_compiled_with_cinn():
            cause = "this build of Paddle has no CINN"
        elif setup.device != "gpu":
            cause = f"CINN compiles for GPUs, not for {setup.device}"
        elif "CINN" not in str(self.compile(lambda: None)._kwargs.get("backend")):
            cause = "to_static declines to use CINN here (is ENABLE_CINN_IN_DY2ST off?)"
        else:
            return
        raise UsageError(f"paddle-cinn cannot run: {cause}; paddle-static runs the graph without it")


make = CinnSide
