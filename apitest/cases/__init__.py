"""Config lines: their grammar, their ids, and the files that hold them."""
