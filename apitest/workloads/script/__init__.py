"""What a workload's script imports. All of it runs inside the sandbox."""

from apitest.workloads.script.channel import Stopped
from apitest.workloads.script.job import Job, current_job

__all__ = ["Job", "Stopped", "current_job"]
