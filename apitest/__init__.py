"""Finds the bugs in a deep-learning framework's operators."""
