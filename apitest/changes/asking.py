"""Answers `--changed` for a run: with the map of the build that the run tests, which is learned if it is not kept."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from apitest.changes import api_map
from apitest.changes.api_map import ApiMap
from apitest.changes.checkout import Checkout
from apitest.changes.choosing import Choice, Chooser
from apitest.core import builds
from apitest.core.globs import Globs
from apitest.core.options import Check, Options
from apitest.core.settings import Settings
from apitest.devices import discovery

log = logging.getLogger(__name__)

# For a dozen tiny calls.
_TIMEOUT = 15.0


@dataclass(frozen=True)
class Build:
    """Where a map is learned."""

    program: str
    name: str
    devices: str | None = None
    slots: int | None = None
    # Whether the run is on this machine too.
    here: bool = True


def choose(checkout: Checkout, paths: Sequence[str], build: Build, options: Options, globs: Sequence[str]) -> Choice:
    """With `globs`, only the APIs that match one are learned."""
    settings, patterns = Settings.load(), Globs(globs).patterns
    device = discovery.choose(settings.host_name, build.devices)[0]
    side = next((side for side in options.sides if side.startswith("paddle") and build.here), "")
    kind = side.partition(":")[2] or device.kind
    # Only what can change which kernels a call launches. A hunt's limits suit these calls too.
    watched = Options(
        Check.ACCURACY if options.order == 2 else Check.SMOKE,
        subject=f"paddle:{kind}",
        reference=f"paddle:{kind}",
        timeout=_TIMEOUT,
        amp=options.amp,
        env=options.env,
        plugins=options.plugins,
        hunt=True,
        order=options.order,
    )

    def map_of_build() -> ApiMap:
        place = api_map.place_of(settings.home_path, build.program, build.name, watched, patterns)
        if learned := api_map.load(place):
            return learned
        from apitest.changes import learning

        log.warning(
            "learning which API reaches what in %s; this is done once for each build", builds.installed(build.name)
        )
        slots = build.slots or discovery.default_slots([device])
        api_map.save(place, learned := learning.learn(settings, build.program, watched, device.id, slots, patterns))
        return learned

    choice = Chooser(checkout, map_of_build, kind * build.here, options.order).choose(paths)
    for reason in choice.reasons if options.makes_graphs else ():
        reason.doubt = reason.doubt or "a graph may launch other kernels than eager mode, in which the map is learned"
    return choice
