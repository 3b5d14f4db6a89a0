"""Gives each task the state of its cases. To Celery a batch succeeds whenever it returns, whatever it found."""

import re
from typing import Any

from celery import states
from celery.events.state import Task
from flower.events import Events

from apitest import tasks

_FAILED = re.compile(r"[\d,]+ failed")


class BatchEvents(Events):  # type: ignore[misc]
    """Events are changed as they arrive, so that Flower's counts, filters and search all agree."""

    def on_event(self, event: dict[str, Any]) -> None:
        if event["type"] == "task-succeeded":
            result = event["result"] = event["result"].strip("'")
            if _FAILED.match(result):
                event["type"] = "task-failed"
            elif result.startswith(tasks.NO_VERDICT):
                event["type"] = "task-empty"
        elif event["type"] == "task-failed":
            event["result"] = f"apitest itself failed, and the unfinished cases run again: {event['exception']}"
        super().on_event(event)


def shown(task: Task) -> Task:
    """Flower's `format_task`, which is given a copy. A killed worker sends no last event."""
    if task.state in (states.RECEIVED, states.STARTED) and not task.worker.alive:
        task.state, task.result = "LOST", "its worker is offline, and the unfinished cases run again"
    return task
