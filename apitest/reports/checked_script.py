"""What `trace --check` found, in words."""

from collections import Counter
from collections.abc import Iterator

from apitest.core.logs import printable
from apitest.tracing.session import CALLS, GRADIENTS, Blame, Found, Trace

_WHOSE = {
    Blame.PADDLE: "{what} is wrong. This is Paddle's fault.",
    Blame.MODEL: "{what} makes the first NaN or Inf from finite inputs. The mathematics gives it: this is the model's "
    "fault, not Paddle's.",
    Blame.UNKNOWN: "{what} makes a NaN or Inf from finite inputs. Whose fault that is could not be judged.",
}


def sentences(trace: Trace) -> Iterator[str]:
    yield from map(printable, map(_fault, trace.found))
    api, place = trace.running
    if trace.status:
        yield printable(f"The script {trace.ending}{f' in {api}, at {place}' * bool(api)}.")
    if unjudged := Counter(trace.counts):
        calls, gradients = unjudged.pop(CALLS, 0), unjudged.pop(GRADIENTS, 0)
        if unjudged:
            yield "Not judged: " + ", ".join(f"{count:,} of {api}" for api, count in unjudged.most_common()) + "."
        clean = " Nothing went wrong." * (not trace.found and not trace.status)
        yield f"{calls:,} calls and {gradients:,} gradients were judged, and {unjudged.total():,} were not.{clean}"
    elif not trace.status:
        yield "Nothing was judged. Only the eager calls of the script's own process are."


def _fault(found: Found) -> str:
    what = f"{'the gradient of ' * found.backward}{found.api} (call {found.number:,})"
    lines = [f"{found.place}: {_WHOSE[Blame(found.blame)].format(what=what)}", *found.message.splitlines()]
    lines += [f"No line can hold the values that this takes. They are in {found.inputs}."] * bool(found.inputs)
    return "\n    ".join(lines)
