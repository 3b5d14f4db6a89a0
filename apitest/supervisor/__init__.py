"""Runs cases in processes that may die, and finds out whose fault that was. It imports no framework.

`runner` is the one way to run a case. `leases` drives it for a run's batches, and `here` for callers with no database.
"""
