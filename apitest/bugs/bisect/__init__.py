"""Finds the first build at which one failure appears, or is fixed."""
