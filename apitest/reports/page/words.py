"""What pages call things, and how a run's text is made fit to show."""

import re
import time

from apitest.core.logs import printable, safe, without_values
from apitest.core.options import RECORDED, Options
from apitest.core.verdicts import Verdict

_VERDICTS = {
    Verdict.PASS: "The check was made, and held.",
    Verdict.TOLERATED: "The result is inexact, but within the threshold file's tolerance.",
    Verdict.MISMATCH: "The subject gives a wrong value, gradient, shape or dtype.",
    Verdict.UNSTABLE: "Two runs of the subject differ.",
    Verdict.ERROR: "The subject raised an exception on a call that it should take.",
    Verdict.CRASH: "The subject killed its process, or wrote past the end of a result.",
    Verdict.DEVICE_ERROR: "The subject caused a CUDA fault or a sanitizer report.",
    Verdict.TIMEOUT: "The subject ran past the time limit.",
    Verdict.OOM: "The subject alone does not fit on a device.",
    Verdict.BAD_CONFIG: "The line does not parse, or names no operator.",
    Verdict.INVALID: "The subject refuses a call that is not valid.",
    Verdict.NOT_REFUSED: "The subject returns a result for a call that is not valid.",
    Verdict.UNSUPPORTED: "The subject lacks the API, or a kernel for this dtype or device.",
    Verdict.UNCHECKED: "The subject ran, but there is no answer to compare with, or the problem is ill-conditioned.",
    Verdict.REFERENCE_ERROR: "The subject ran, but the reference raised, crashed or hung.",
    Verdict.BAD_INPUT: "No valid inputs could be made.",
}

# The places where our own messages name a side. A framework's "undefined reference to" is left as it is.
_ROLE = re.compile(
    r"\b[Tt]he (subject|reference)\b(?! (?:count|to|of)\b)|(?:^|(?<=[:,] ))(subject|reference)(?= )", re.M
)
_TOKEN = re.compile(r"([?&][\w.-]*(?:token|sig|key|secret|passw|credential|auth)[\w.-]*=)[^\s&#'\"]+", re.IGNORECASE)
_USER = re.compile(r"(https?://)[^/\s:@]+@")


def without_secrets(text: str) -> str:
    """Printable, and with no password or token in a URL."""
    if "://" in text:
        return _USER.sub(r"\1***@", _TOKEN.sub(r"\1***", safe(text)))
    return text if text.isprintable() else printable(text)


def shortened(text: str, limit: int) -> str:
    """Cut between two words, with a mark."""
    if len(text) <= limit:
        return text
    # One word may be all that there is.
    end = next((at for at in range(limit, limit // 2, -1) if text[at].isspace() or text[at - 1] in ",("), limit)
    return f"{text[:end].rstrip()}…"


def moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))


class Words:
    """The words of one run, in which its sides have their own names."""

    def __init__(self, options: Options) -> None:
        self.subject, self.reference = _name(options.subject), _name(options.reference)
        if self.subject == self.reference:
            self.subject, self.reference = f"{self.subject} (tested)", f"{self.reference} (reference)"
        self._env = options.env

    def hidden(self, text: str) -> str:
        return without_secrets(without_values(text, self._env))

    def message(self, text: str) -> str:
        return self.hidden(_ROLE.sub(lambda role: getattr(self, role[1] or role[2]), text))

    def meaning(self, verdict: str) -> str:
        return self.message(_VERDICTS[Verdict(verdict)])

    def stage(self, stage: str) -> str:
        role, _, step = stage.partition(".")
        names = {"subject": self.subject, "reference": self.reference, "judge": "the comparison"}
        names |= {"inputs": "making the inputs", "config": "reading the line"}
        return ", ".join(filter(None, (names.get(role, role), step)))


def _name(side: str) -> str:
    if side.startswith(RECORDED):
        return "the recording"
    framework, *particulars = re.split("[-:]", side)
    return framework.capitalize() + f" ({', '.join(particulars)})" * bool(particulars)
