"""What catalog code raises when it has no answer."""


class Refused(Exception):
    """The documented API refuses this call. If the subject refuses it too, the case is `invalid`."""


class Unjudged(Exception):
    """The call may be valid, but there is nothing to hold it to: the case is `unchecked`."""


def refuse_if(condition: object, why: str) -> None:
    if condition:
        raise Refused(why)
