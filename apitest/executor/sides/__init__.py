"""A side is a framework on a device. The module `x_y` here makes the side `x-y`, with its function `make`."""
