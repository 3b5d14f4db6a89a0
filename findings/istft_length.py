"""istft returns fewer samples than length asks for.

Severity: wrong
Line: paddle.signal.istft(Tensor([5, 6],"complex64"), 8, length=40, )
Source: length is documented as that of the signal. Torch and librosa pad with zeros.
"""

import paddle

out = paddle.signal.istft(paddle.ones([5, 6], "complex64"), 8, length=40)
assert list(out.shape) == [40], out.shape
