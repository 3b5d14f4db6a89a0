"""Turns a failing case into a small script that shows its fault.

The command's side imports no framework: `course`, `choosing`, `workshop`, `shrinking`, `moves`, `confirming`,
`wording` and `dump`. The rest runs in an executor, which the workshop sends on errands.
"""
