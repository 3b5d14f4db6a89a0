"""paddle.nn.functional, but for dropout and attention."""
