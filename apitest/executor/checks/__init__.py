"""What is asked of a case."""

from apitest.core.options import Check
from apitest.executor.checks import accuracy, performance, smoke, stability

CHECKS = {
    Check.ACCURACY.value: accuracy.check,
    Check.SMOKE.value: smoke.check,
    Check.STABILITY.value: stability.check,
    Check.PERFORMANCE.value: performance.check,
}
