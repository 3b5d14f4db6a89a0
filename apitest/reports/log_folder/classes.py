"""PaddleAPITest's classes, and the one that each result belongs to."""

from apitest.core.results import Result
from apitest.core.verdicts import FAILING, Verdict

TORCH_ERROR = "torch_error"
OF_VERDICT = {
    Verdict.PASS: "pass",
    Verdict.TOLERATED: "paddle_bitwise_knows",
    Verdict.MISMATCH: "paddle_accuracy",
    Verdict.UNSTABLE: "paddle_bitwise",
    Verdict.ERROR: "paddle_error",
    Verdict.CRASH: "paddle_crash",
    Verdict.DEVICE_ERROR: "paddle_cuda",
    Verdict.TIMEOUT: "timeout",
    Verdict.OOM: "oom",
    Verdict.BAD_CONFIG: "config_parse",
    Verdict.INVALID: "both_error",
    Verdict.NOT_REFUSED: "torch_only_error",
    Verdict.UNSUPPORTED: "skip",
    Verdict.UNCHECKED: "config_convert",
    Verdict.REFERENCE_ERROR: "torch_only_error",
    Verdict.BAD_INPUT: "config_input",
}
CURRENT = (*dict.fromkeys(OF_VERDICT.values()), TORCH_ERROR)
# Every name that a folder may use, with the current class that it stands for.
MEANINGS = {name: name for name in CURRENT} | {
    "accuracy_error": "paddle_accuracy",
    "accuracy_diff": "paddle_bitwise",
    "crash": "paddle_crash",
    "cuda_error": "paddle_cuda",
    "numpy_error": "config_input",
    "match_error": "config_parse",
    "paddle_to_torch_failed": "config_convert",
}
# Some versions, and their scripts, overlook a line in these classes. Each has the class that they would book it in.
BASIC = {"both_error": TORCH_ERROR, "torch_only_error": TORCH_ERROR, "paddle_bitwise_knows": "pass"}


def class_of(result: Result) -> str:
    if result.verdict == Verdict.REFERENCE_ERROR and result.details.get("fatal"):
        return TORCH_ERROR
    # It killed its process once, and a class file has no place for "passed, but flaky".
    if result.fails and result.verdict not in FAILING:
        return OF_VERDICT[Verdict.CRASH]
    return OF_VERDICT[Verdict(result.verdict)]
