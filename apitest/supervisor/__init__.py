"""Runs cases in processes that may die, and finds out whose fault that was.

A worker keeps one fork server (`launcher`, `forkserver`). Each slot has a `supervisor`, which imports no
framework, and an `executor`, which the server forks for it and `process` controls.
"""
