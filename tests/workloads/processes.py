from contextlib import suppress

import psutil


def family():
    """The keeper of the round that this test is running, and all below it; empty if there is none."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "apitest.workloads.keeper" in process.cmdline():
                return [process, *process.children(recursive=True)]
    return []
