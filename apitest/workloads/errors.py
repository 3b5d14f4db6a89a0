"""Why a round fails before or after its script."""


class Rejected(Exception):
    """A model, shard or result is not acceptable, and will not be on another try."""
