"""Training and inference scripts as cases: each round is leased, isolated and has one result."""
