"""Turns a Paddle script into config lines, by running it with its operators wrapped."""
