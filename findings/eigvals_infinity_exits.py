"""eigvals of a matrix that holds infinities ends the process, with the exit code 0.

Severity: invalid-crash
Reported: 79503
Line: paddle.linalg.eigvals(Tensor([2, 2],"float32",values=[1,inf,inf,-inf]))
Source: NumPy raises, and NaN would do too.
"""

import os

import numpy as np
import paddle

# The call runs in a child, since the exit code 0 would pass for success.
SURVIVED = 42
child = os.fork()
if child == 0:
    try:
        paddle.linalg.eigvals(paddle.to_tensor([[1, np.inf], [np.inf, -np.inf]]))
    finally:
        os._exit(SURVIVED)
code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
assert code == SURVIVED, f"the call ended its process with {code}"
