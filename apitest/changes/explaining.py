"""Says what a change chose, and why."""

from collections.abc import Iterator

from apitest.changes.choosing import Choice, listed

_MOST_FILES, _MOST_APIS = 50, 200


def sentences(choice: Choice) -> Iterator[str]:
    # What widens the choice comes first, so that it is never cut off.
    for reason in sorted(choice.reasons, key=lambda each: not each.doubt)[:_MOST_FILES]:
        facts = [*reason.how, *[f"reached by {count(len(reason.apis))}"] * bool(reason.apis)]
        facts += [f"{len(reason.by_signs):,} more may reach it by a sign such as + or []"] * bool(reason.by_signs)
        facts += [f"cannot be mapped, so every API is chosen: {reason.doubt}"] * bool(reason.doubt)
        yield f"{reason.path}: {'; '.join(facts)}"
    if len(choice.reasons) > _MOST_FILES:
        yield f"{len(choice.reasons) - _MOST_FILES:,} more changed files are not listed"
    for reason in choice.reasons:
        yield from (f"not tested in {reason.path}: {gap}" for gap in reason.gaps)
    if choice.inert:
        yield f"no part of a build: {listed(choice.inert)}"
    if not choice.reasons:
        yield "the change reaches no operator, so there is nothing to test"
    elif choice.is_everything or not choice.learned:
        yield "chose every API"
    else:
        if choice.unseen:
            yield f"also chosen, since it is not known what they reach: {listed(choice.unseen)}"
        yield f"chose {len(choice.apis):,} of {count(len(choice.learned.apis))}: {listed(choice.apis, _MOST_APIS)}"


def count(apis: int) -> str:
    return f"{apis:,} API{'s' * (apis != 1)}"
