"""All that apitest knows of what the frameworks, their drivers and the sanitizer print when something goes wrong."""

import re

OUT_OF_MEMORY = re.compile(
    r"ResourceExhausted|[Oo]ut of memory|can't allocate memory|bad_alloc|_STATUS_ALLOC_FAILED"
    r"|Fail to alloc memory"
    # Paddle gives the status of most libraries only as its number.
    r"|\b(CUBLAS error\(3|(CUSOLVER|CUFFT|CUSparse|CU) error\(2|CURAND error\(102)\)"
)
DEVICE_FAULT = re.compile(
    r"CUDA error|cudaError|CUDA_ERROR|device-side assert|illegal memory access"
    r"|(XPU|HIP|Hip) (Runtime )?[Ee]rror"
    r"|CU(BLAS|DNN|SOLVER|SPARSE|FFT)_(STATUS_)?(EXEC(UTION)?_FAILED|INTERNAL_ERROR|MAPPING_ERROR)"
    # The same three by their numbers, and the driver's errors from a launch on. The other numbers are refusals.
    r"|\b(CUBLAS error\(1[134]|(CUSOLVER|CUSparse) error\([567]|CUFFT error\([56]|CURAND error\((20[12]|999)"
    r"|CU error\((214|7\d\d|999))\)"
)
# Once the device has faulted, freeing its memory throws in a destructor.
_ABORTED = re.compile(r"terminate called after throwing an instance of '[\w:]*EnforceNotMet'(.*)", re.DOTALL)
NO_KERNEL = re.compile(
    r"[Tt]he kernel .{0,200}is not registered|no kernels? (which are|is) registered"
    r"|does not have '[\w.]+' op registered"
    r"|not implemented for (data type )?['`]"
    r"|Could not run '.*' with arguments from|[Uu]nsupported dtype (Half|BFloat16)"
    r"|[Ll]ow precision dtypes not supp"
    r"|not supported (on|for|in) (the )?CPU|(on|for) (the )?CPU is not supported"
    r"|[Nn]ot support (\w+ for cpu|CPU.{0,12}) kernel"
    r"|eager\.ops\.legacy' has no attribute|Flag FLAGS_cudnn\w+ cannot get its value"
    r"|The data type of [^,]{0,60} must be (one of )?[\[(]"
    r"|Unsupported kFloat bits 8|DLDataType code <\d+> is illegal"  # an older build cannot be handed float8
    r"|float8 types are not supported by dlpack|Unsupported code 1[0-4]\b"  # nor can an older Torch hand it over
    r"|The Op \w+ doesn't have any grad op|op '[\w.]+' has no grad op"
    r"|Check data type error for op|Can't find .* in Eager OpMetaInfoMap|(?i:only supports? (on )?(GPU|CUDA))"
)
# Of those, where Paddle looked for a kernel and found none, for one dtype or at all.
UNREGISTERED_KERNEL = re.compile(
    r"[Tt]he kernel (with key \(.*?(?P<dtype>\w+)\) of kernel )?`(?P<kernel>\w+)` is not registered"
)
NO_SUCH_API = re.compile("this build of Paddle has no |a static graph has no ")
RANK_LIMIT = re.compile(r"(?is)(rank|dim|'shape').{0,160}\b([6-9]|10)\b|\b[6-9] dim")
RESULT_RANK = re.compile(r"received output_rank:(\d+)")
UNKNOWN_KEYWORD = re.compile(r"unexpected keyword argument '(\w+)'")
# How an operator says that it has a second gradient only for other arguments.
NO_SECOND_GRADIENT = re.compile(r"(double_grad|grad grad) only support|`is_test = True` CANNOT be used in train")
# A backward pass needs a value that a later step has written to.
OVERWRITTEN = re.compile("modified by an inplace operation|inplace_version|has been modified inplace")
# A write that the framework says it does not support in this place.
NO_WRITE_HERE = re.compile(
    r"can't use inplace strategy|is a viewed Tensor in dygraph|is a view and is being modified inplace"
    r"|view of a leaf Variable"
)
TRACED = re.compile("In transformed code:")
# The stack at which a graph's operator was traced, which Paddle puts before the cause. Its frames are ours.
TRACED_AT = re.compile(r"(?<=In user code:)\n+(?: {4}File .*\n(?: {6}.*\n)*)*\n*")
TOO_MANY_ARGUMENTS = re.compile(r"TypeError: [\w.]+\(\) takes .* positional arguments? but")
BANNER = re.compile(r".*Error Message Summary:\s*-*\s*", re.DOTALL)
WRONG_ARGUMENTS = re.compile(r"\(\): argument|The Scalar only supports")
EAGER_ONLY = re.compile(
    r"(?i)only.{0,80} (dynamic|dynamic graph|dygraph|imperative) mode|control the flow of execution based on the value"
    r"|^module 'paddle[\w.]*' has no attribute"  # an in-place operator with no twin that returns its result
)
_OUT_OF_ORDER = re.compile(r"busy or unavailable|GPU is lost|No CUDA GPUs are available|CUDA unknown error|CUDA error")
# How torch.testing.assert_close words a difference of values, and not one of shape or dtype.
UNEQUAL_VALUES = re.compile("s are not ")
# How Torch and Paddle name an allocation that failed. Both count their prefixes in powers of 1024.
_HOST_REQUEST = re.compile(r"(?:you tried to allocate|Fail to alloc memory of) (\d+) ()")
_GPU_REQUEST = re.compile(r"(?:Tried to allocate (?:more than )?|Cannot allocate )(\d+(?:\.\d+)?) ?([GTPE])i?B")
_POWERS = {"": 0, "G": 3, "T": 4, "P": 5, "E": 6}

# In the output of a process that dies.
DYING = re.compile("Fatal Python error: ")
DIED_OF_MEMORY = re.compile("std::bad_alloc|\nMemoryError")
BROKEN_HEAP = re.compile(
    r"(?m)^(?:(?:malloc\w*|free|realloc|munmap_chunk)\(\): |double free |corrupted |Fatal glibc error: malloc)"
)
_TRACE = re.compile(r"C\+\+ Traceback \(most recent call last\):\n-+\n((?:\d+ .*\n)+)")
_INNERMOST_BRACKETS = re.compile(r"<[^<>]*>|\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]")
_KERNEL_FRAME = re.compile(r"phi::.*Kernel\w*$")
_LIBRARY_FRAME = re.compile(r"std::|Eigen::|__|_Py|mem(?:cpy|set|move)|.*(?:SignalHandle|TraceBack)")

# A sanitizer's report is a heading, and the indented lines after it.
_REPORT = re.compile(r"========= (\S.*)(?:\n=========  .*)*")
# The heading of a failed call may leave its cause to the next line.
_CAUSE_BELOW = re.compile(r"(?m)^(=+ (?:CUDA API Error|Program hit).*)\n=+ +(?=cudaVersion|cuGetProcAddress)")
_REMARK = re.compile(
    r"COMPUTE-SANITIZER|[A-Z]+ SUMMARY|Target application returned|Warning(?!: Race)|Variable environment"
    r"|Error: (process didn't terminate|Target application terminated)|The application may have|No CUDA-MEMCHECK"
)
# What it counts as errors, though no kernel is at fault. A failed allocation is settled as any other is.
SANITIZER_NOISE = re.compile(
    r"cudaVersion argument \(\d+\) exceeds the driver version|CUDA_ERROR_INVALID_VALUE.*cuGetProcAddress_v2"
    r"|invalid argument.*cuGetProcAddress_v2|cudaErrorMemoryAllocation|CUDA_ERROR_OUT_OF_MEMORY",
    re.IGNORECASE,
)


def device_is_at_fault(error: Exception) -> bool:
    """Whether an error from starting a context says that the card is out of order, rather than full."""
    return bool(_OUT_OF_ORDER.search(str(error))) and "out of memory" not in str(error)


def fault_before_abort(output: str) -> str | None:
    """The device fault that Paddle aborted its process for."""
    said = aborted[1] if (aborted := _ABORTED.search(output)) else ""
    return next((line.strip() for line in said.splitlines() if DEVICE_FAULT.search(line)), None)


def requested_bytes(message: str, on_gpu: bool) -> float:
    """The size of the allocation that failed on this kind of device, or 0 if the message does not say."""
    asked = (_GPU_REQUEST if on_gpu else _HOST_REQUEST).search(message)
    return float(asked[1]) * 1024 ** _POWERS[asked[2]] if asked else 0


def crash_frames(output: str) -> list[str]:
    """The innermost kernel in Paddle's crash trace, or else its innermost functions, without their arguments.

    What a kernel calls, such as a BLAS routine, depends on the sizes and dtypes.
    """
    trace = _TRACE.search(output)
    frames = []
    for frame in reversed(trace[1].splitlines() if trace else []):
        removed = 1
        while removed:
            frame, removed = _INNERMOST_BRACKETS.subn("", frame)
        names = [word for word in frame.split()[1:] if word not in ("const", "new")]
        if names and not _LIBRARY_FRAME.match(names[-1]):
            frames.append(names[-1])
    return [frame for frame in frames if _KERNEL_FRAME.match(frame)][:1] or frames[:2]


def sanitizer_report(output: str) -> str | None:
    """The first report of a fault, in full."""
    for report in _REPORT.finditer(_CAUSE_BELOW.sub(r"\1 ", output)):
        if not (_REMARK.match(report[1]) or SANITIZER_NOISE.search(report[1])):
            return re.sub(r"(?m)^=+ +", "", report[0].partition("\n=========     Saved host")[0])
    return None
