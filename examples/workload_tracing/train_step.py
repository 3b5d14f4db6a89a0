"""One training step of a Paddle model, to be traced: `apitest trace train_step.py resnet18`.

The argument is `transformer`, `lstm`, or the name of a model in `paddle.vision.models`.
"""

import sys

import paddle
from paddle import nn

WORDS, WIDTH, LENGTH = 100, 32, 12


class Transformer(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(WORDS, WIDTH)
        self.places = nn.Embedding(LENGTH, WIDTH)
        self.body = nn.Transformer(WIDTH, 4, 2, 2, 2 * WIDTH, activation="gelu")
        self.head = nn.Linear(WIDTH, WORDS)

    def forward(self, tokens):
        hidden = self.words(tokens) * WIDTH**0.5 + self.places(paddle.arange(LENGTH))
        mask = paddle.triu(paddle.full([LENGTH, LENGTH], -1e4), 1)
        return self.head(self.body(hidden, hidden, tgt_mask=mask)[:, -1])


class Recurrent(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(WORDS, WIDTH)
        self.body = nn.RNN(nn.LSTMCell(WIDTH, WIDTH))
        self.head = nn.Linear(WIDTH, WORDS)

    def forward(self, tokens):
        return self.head(self.body(self.words(tokens))[0].mean(axis=1))


def loss_after_a_step(name):
    paddle.seed(0)
    if name in ("transformer", "lstm"):
        model = Transformer() if name == "transformer" else Recurrent()
        inputs = paddle.randint(0, WORDS, [4, LENGTH])
        optimizer = paddle.optimizer.AdamW(1e-3, parameters=model.parameters())
    else:
        model = getattr(paddle.vision.models, name)(num_classes=WORDS)
        inputs = paddle.randn([4, 3, 64, 64])
        optimizer = paddle.optimizer.Momentum(1e-3, parameters=model.parameters())
    labels = paddle.randint(0, WORDS, [4])
    nn.functional.cross_entropy(model(inputs), labels).backward()
    optimizer.step()
    return float(nn.functional.cross_entropy(model(inputs), labels))


if __name__ == "__main__":
    print("loss", repr(loss_after_a_step(sys.argv[1])))
