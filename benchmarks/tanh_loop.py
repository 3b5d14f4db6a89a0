"""The yardstick for a whole command: both frameworks' import, and 50,000 tiny forward and backward passes in each."""

import torch

# isort: split
import paddle

for _ in range(50_000):
    x = paddle.ones([32, 32])
    x.stop_gradient = False
    paddle.grad(paddle.tanh(x), x)
    t = torch.ones([32, 32], requires_grad=True)
    y = torch.tanh(t)
    torch.autograd.grad(y, t, torch.ones_like(y))
