"""Commands that run a case on any machine: they hold its line and its run's settings, and name no database."""

import shlex

from apitest.core.logs import masked
from apitest.core.options import JUDGE, RECORDED, Options

_VALUES = ("check", "subject", "reference", "inputs", "seed", "timeout", "order", "atol", "rtol", "max_ratio")
_SWITCHES = ("amp", "bitwise", "dual_gpu")


class Commands:
    def __init__(self, options: Options, device_kind: str | None) -> None:
        self._options = options
        # A round of a workload is no line.
        self.possible = options.workload is None
        self.flags = "".join(f" {flag}" for flag in _flags(options, device_kind))

    def of(self, line: str, script: bool) -> dict[str, str]:
        """By their labels."""
        verbs = {"Run it": "run"} | ({"Get a script": "repro"} if script else {})
        return {
            label: f"apitest {verb} {shlex.quote(line)}{self.flags}" for label, verb in verbs.items() if self.possible
        }

    @property
    def caveats(self) -> list[str]:
        """What the commands cannot carry with them."""
        options = self._options
        hidden = [name for name, value in options.env.items() if masked(value) != value]
        caveats = {
            f"Set {', '.join(hidden)} in your shell first: this page does not hold such values.": hidden,
            f"Python must be able to import {', '.join(options.plugins)}.": options.plugins,
            "The recording must be at the same place.": any(side.startswith(RECORDED) for side in options.sides),
            "The run's thresholds have no flag, so the verdict may differ.": options.thresholds or options.measure_only,
            "An older release made the run's inputs, so the verdict may differ.": options.judge != JUDGE,
        }
        return [caveat for caveat, applies in caveats.items() if applies]


def _flags(options: Options, device_kind: str | None) -> list[str]:
    defaults = Options()
    given = [(name, getattr(options, name)) for name in _VALUES if getattr(options, name) != getattr(defaults, name)]
    given += [("sanitizer_command", shlex.join(options.sanitizer))] * bool(options.sanitizer)
    given += [("plugin", name) for name in options.plugins]
    # Without it, a fault of a GPU kernel would pass on a machine that has no GPU.
    given += [("devices", device_kind)] * bool(device_kind)
    flags = [f"--{name.replace('_', '-')} {shlex.quote(str(value))}" for name, value in given]
    flags += [f"--{name.replace('_', '-')}" for name in _SWITCHES if getattr(options, name)]
    flags += ["--no-backward"] * (not options.backward)
    for name, value in options.env.items():
        # With `:?`, the shell refuses to run the command while the variable is not set.
        flags.append(f"--env {name}={value}" if masked(value) == value else f'--env {name}="${{{name}:?}}"')
    return flags
