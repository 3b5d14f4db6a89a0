"""Makes zero-size and big-tensor lines from ordinary ones.

`sizes` proposes which sizes of a call to multiply together, and `search` keeps what the reference accepts. It asks
an `oracle`, whose other end, `inference`, is the only part that imports Torch.
"""
