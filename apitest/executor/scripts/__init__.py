"""Logs what a failing case computes, and writes that out as the body of a script."""
