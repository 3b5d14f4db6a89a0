"""Why a round cannot go on."""


class Refused(Exception):
    """A model, shard or result is not acceptable, and will not be on another try."""


class Unavailable(Exception):
    """Something that the round needs cannot be had now. The round gets no verdict."""


class Cancelled(Exception):
    """The work was told to stop."""
