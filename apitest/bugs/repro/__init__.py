"""Turns a failing case into a small script that shows its fault. `executor.scripts` writes the script's body."""
