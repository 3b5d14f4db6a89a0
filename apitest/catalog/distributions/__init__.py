"""The classes of `paddle.distribution`. Each is said once, as a `Law`, and `entering.py` makes its entries."""
