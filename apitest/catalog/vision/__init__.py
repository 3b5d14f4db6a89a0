"""paddle.vision.ops."""
