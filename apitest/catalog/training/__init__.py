"""The classes of `paddle.optimizer`, and the objects that they take."""
