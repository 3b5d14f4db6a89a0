"""eigh and eigvalsh give an empty complex batch complex eigenvalues.

Severity: wrong
Class: trivial
Line: paddle.linalg.eigh(Tensor([0, 3, 3],"complex64"))
Source: the eigenvalues are documented as real.
"""

import paddle

assert paddle.linalg.eigh(paddle.zeros([0, 3, 3], "complex64"))[0].dtype == paddle.float32
