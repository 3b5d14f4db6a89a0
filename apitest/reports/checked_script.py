"""What `trace --check` found, in words."""

from collections.abc import Iterator

from apitest.core.logs import printable
from apitest.tracing.session import Blame, Found, Trace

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
    counts = trace.counts
    if counts:
        yield (
            f"{counts['calls']:,} calls and {counts['gradients']:,} gradients were judged; "
            f"{counts['not judged']:,} could not be.{' Nothing went wrong.' * (not trace.found and not trace.status)}"
        )
    elif not trace.status:
        yield "Nothing was judged. Only the eager calls of the script's own process are."


def _fault(found: Found) -> str:
    what = f"{'the gradient of ' * found.backward}{found.api} (call {found.number:,})"
    lines = [f"{found.place}: {_WHOSE[Blame(found.blame)].format(what=what)}", *found.message.splitlines()]
    lines += [f"No line can hold the values that this takes. They are in {found.inputs}."] * bool(found.inputs)
    return "\n    ".join(lines)
