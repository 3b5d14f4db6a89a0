"""What a hunt reached, for its summary."""

from typing import TYPE_CHECKING

from apitest.generate.feedback import Intent
from apitest.reports.listing import counted

if TYPE_CHECKING:
    from apitest.generate.fuzz import Source


def sentences(fuzzer: "Source") -> list[str]:
    reach, said = fuzzer.reach, []
    if total := reach.calls.total():
        said.append(f"The subject gave results for {len(reach.apis):,} of {counted(fuzzer.apis, 'API')}.")
        valid, tries, broken = (reach.calls[intent] for intent in Intent)
        said.append(
            f"Of {counted(total, 'call')}, {valid:,} were meant to be valid, and it accepted "
            f"{reach.accepted[Intent.VALID] / max(valid, 1):.1%} of those; {tries:,} tried something that the API "
            f"may not take, such as a dtype; {broken:,} broke one rule."
        )
    if reach.pairs:
        said.append(
            f"It launched {len(reach.registered):,} of the build's {reach.kernels_in_build:,} kernels, with "
            f"{len(reach.pairs):,} of the {sum(reach.registered.values()):,} dtypes that those register."
        )
    said += [f"The catalog's description of {api} is at fault, not Paddle: {why}" for api, why in reach.faults.items()]
    return said
