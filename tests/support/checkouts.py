"""A stand-in checkout: 30 kernel files of ours, in each form of registration, and the wheel's headers."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

KERNELS = "paddle/phi/kernels/"


def function(name, body=""):
    return (
        f"template <typename T, typename Context>\nvoid {name}(const Context& dev_ctx,\n"
        f"    const DenseTensor& x, DenseTensor* out) {{\n  {body}\n}}\n"
    )


def source(headers, code, registrations=""):
    includes = "".join(f'#include "{KERNELS}{name}.h"\n' for name in headers.split())
    registry = '#include "paddle/phi/core/kernel_registry.h"\n'
    return f"{includes}{registry}\nnamespace phi {{\n\n{code}\n}}  // namespace phi\n\n{registrations}\n"


def plain(kernel, name, backend="CPU", macro="PD_REGISTER_KERNEL"):
    return f"{macro}({kernel}, {backend}, ALL_LAYOUT, phi::{name}, float, double) {{}}\n"


def simple(kernel, header=None, **more):
    name = f"{kernel.title().replace('_', '')}Kernel"
    return kernel, source(header or f"{kernel}_kernel", function(name), plain(kernel, name, **more))


# By path: the kernels that the file registers, and its text.
FILES = {
    "cpu/cum_kernel.cc": (
        "cumsum logcumsumexp",
        source(
            "cum_kernel",
            function("CumsumKernel") + function("LogcumsumexpKernel"),
            "PD_REGISTER_KERNEL(cumsum,\n    CPU,\n    ALL_LAYOUT,\n    phi::CumsumKernel,\n    float) {}\n"
            "PD_REGISTER_KERNEL(\n    logcumsumexp, CPU, ALL_LAYOUT, phi::LogcumsumexpKernel, float) {}",
        ),
    ),
    "cpu/cum_grad_kernel.cc": (
        "cumsum_grad",
        source(
            "cum_grad_kernel cum_kernel",
            function("CumsumGradKernel", "CumsumKernel<T, Context>(dev_ctx, x, out);"),
            plain("cumsum_grad", "CumsumGradKernel"),
        ),
    ),
    "cpu/svd_kernel.cc": simple("svd"),
    "cpu/pool_grad_kernel.cc": (
        "pool2d_grad pool2d_double_grad",
        source(
            "impl/pool_grad_kernel_impl",
            "",
            plain("pool2d_grad", "Pool2dGradKernel") + plain("pool2d_double_grad", "Pool2dDoubleGradKernel"),
        ),
    ),
    "cpu/top_k_kernel.cc": (
        "topk",
        source(
            "top_k_kernel",
            function("TopkKernel", "Say(\"PD_REGISTER_KERNEL(tan, }\", '{', 1'000);"),
            "// PD_REGISTER_KERNEL(sin, CPU, ALL_LAYOUT, phi::SinKernel, float) {}\n"
            "/* PD_REGISTER_KERNEL(cos, CPU, ALL_LAYOUT, phi::CosKernel, float) {} */\n"
            "PD_REGISTER_KERNEL(/* the name */ topk, CPU, ALL_LAYOUT, phi::TopkKernel, float) {\n"
            "  kernel->OutputAt(1).SetDataType(phi::DataType::INT64);\n}",
        ),
    ),
    "cpu/activation_kernel.cc": (
        "acosh mish softsign",
        source(
            "activation_kernel",
            "#define ACTIVATION(name) \\\n  template <typename T, typename Context> \\\n"
            "  void name##Kernel(const Context& dev_ctx) { Apply<name##Functor<T>>(dev_ctx); }\n"
            "ACTIVATION(Acosh)\nACTIVATION(Mish)\nACTIVATION(Softsign)\n",
            "#define PD_REGISTER_ACTIVATION_KERNEL(name, func) \\\n"
            "  PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, phi::func, float) {}\n"
            "PD_REGISTER_ACTIVATION_KERNEL(acosh, AcoshKernel)\nPD_REGISTER_ACTIVATION_KERNEL(mish,\n    MishKernel)\n"
            "PD_REGISTER_ACTIVATION_KERNEL(softsign, SoftsignKernel);",
        ),
    ),
    "cpu/logical_kernel.cc": (
        "logical_xor logical_or",
        source(
            "logical_kernel",
            "",
            "#define LOGICAL(Kind, kind) \\\n"
            "  PD_REGISTER_KERNEL(logical_##kind, CPU, ALL_LAYOUT, phi::Logical##Kind##Kernel, bool) {}\n"
            "LOGICAL(Xor, xor)\nLOGICAL(Or, or)",
        ),
    ),
    "cpu/kthvalue_kernel.cc": (
        "kthvalue kthvalue_grad",
        source(
            "kthvalue_kernel",
            "",
            "#define ONE(name, ...) PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, __VA_ARGS__) {}\n"
            "#define BOTH(name, Name) \\\n  ONE(name, phi::Name##Kernel, float) \\\n"
            "  ONE(name ## _grad, phi::Name##GradKernel, float)\nBOTH(kthvalue, Kthvalue)",
        ),
    ),
    "cpu/bessel_kernel.cc": (
        "i0e i1e",
        source(
            "i0e_kernel",
            "",
            "#define EACH(_) _(i0e, I0e) _(i1e, I1e)\n"
            "#define BESSEL(name, Name) PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, phi::Name##Kernel, float) {}\n"
            "EACH(BESSEL)\n#undef BESSEL",
        ),
    ),
    "cpu/roll_kernel.cc": ("roll", source("roll_kernel funcs/registering", "", "FOR_FLOATS(roll, RollKernel)")),
    "cpu/erfinv_kernel.cc": (
        "erfinv",
        source(
            "erfinv_kernel",
            "",
            "#define REGISTER PD_REGISTER_KERNEL\n" + plain("erfinv", "ErfinvKernel", macro="REGISTER"),
        ),
    ),
    "cpu/trace_kernel.cc": (
        "trace",
        "\ufeff"
        + source("trace_kernel", "", "#define R(name) \\\n" + plain("name", "TraceKernel") + "R(trace)").replace(
            "\n", "\r\n"
        ),
    ),
    "cpu/argsort_kernel.cc": (
        "argsort",
        source(
            "argsort_kernel",
            function("ArgsortKernel", "\n#ifdef PADDLE_WITH_MKLML\n  if (a) {\n#else\n  if (b) {\n#endif\n  }"),
            plain("argsort", "ArgsortKernel"),
        ),
    ),
    "unbind_kernel.cc": (
        "unbind unstack",
        source(
            "unbind_kernel",
            "",
            f"#if defined(PADDLE_WITH_CUDA)\n{plain('unstack', 'UnstackKernel', 'GPU')}#else\n"
            f"{plain('unbind', 'UnbindKernel')}#endif",
        ),
    ),
    "numel_kernel.cc": (
        "numel",
        source(
            "", "", "PD_REGISTER_KERNEL_FOR_ALL_DTYPE(numel, CPU, ALL_LAYOUT, phi::NumelKernel<phi::CPUContext>) {}"
        ),
    ),
    "stride/diagonal_kernel.cc": (
        "diagonal",
        source(
            "diagonal_kernel",
            function("DiagonalStridedKernel"),
            "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE(diagonal,\n    STRIDED,\n    phi::DiagonalStridedKernel) {}",
        ),
    ),
    "stride/tensor_unfold_kernel.cc": (
        "tensor_unfold",
        source(
            "tensor_unfold_kernel",
            "",
            "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE_EXCEPT_CUSTOM(\n"
            "    tensor_unfold, STRIDED, phi::TensorUnfoldKernel) {}",
        ),
    ),
    "gpu/cholesky_kernel.cu": simple("cholesky", backend="GPU"),
    "gpudnn/conv_transpose_kernel.cu": simple("conv2d_transpose", "conv_transpose_kernel", backend="GPUDNN"),
    "kps/reduce_amax_kernel.cu": simple("amax", "reduce_amax_kernel", backend="KPS"),
    "xpu/grid_sample_kernel.cc": simple("grid_sample", backend="XPU"),
    "onednn/prelu_kernel.cc": simple("prelu", backend="OneDNN"),
    "legacy/cpu/reduce_amin_kernel.cc": simple("amin_raw", "reduce_amin_kernel"),
    "selected_rows/clip_by_norm_kernel.cc": simple("clip_by_norm_sr", "selected_rows/clip_by_norm_kernel"),
    "sparse/cpu/unary_kernel.cc": (
        "asinh_coo asinh_csr",
        source(
            "sparse/impl/unary_kernel_impl",
            "",
            "#define SPARSE(name, Name) \\\n"
            "  PD_REGISTER_KERNEL(name##_coo, CPU, ALL_LAYOUT, phi::sparse::Name##CooKernel, float) {} \\\n"
            "  PD_REGISTER_KERNEL(name##_csr, CPU, ALL_LAYOUT, phi::sparse::Name##CsrKernel, float) {}\n"
            "SPARSE(asinh, Asinh)",
        ),
    ),
    "custom/renorm_kernel.cc": simple("renorm", backend="Custom", macro="PD_CUSTOM_KERNEL_REGISTER"),
    "custom/kron_kernel.cc": simple("kron", backend="npu", macro="PD_REGISTER_PLUGIN_KERNEL"),
    "custom/cross_kernel.cc": simple("cross", backend="custom_cpu", macro="PD_BUILD_PHI_KERNEL"),
    "cpu/lerp_kernel.cc": simple("lerp", macro="PD_REGISTER_BUILTIN_KERNEL"),
    "../../fluid/operators/nll_loss_op.cc": (
        "nll_loss nll_loss_grad",
        "REGISTER_OPERATOR(nll_loss, ops::NllLossOp);\n"
        "PD_REGISTER_STRUCT_KERNEL(nll_loss_grad, CPU, ALL_LAYOUT, ops::NllLossGrad, float) {}\n",
    ),
}
FILES = {
    str(Path("/", KERNELS, path).resolve())[1:]: (set(names.split()), text) for path, (names, text) in FILES.items()
}

_OTHERS = {
    f"{KERNELS}funcs/registering.h": "#define FOR_FLOATS(name, func) \\\n" + plain("name", "func"),
    "README.md": "A stand-in for Paddle.\n",
}


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def git(root, *arguments):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *who, *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def commit(root, files=None):
    write(root, files or {})
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-q", "-m", "A change")


def make(root, headers=False):
    if headers:
        shutil.copytree(Path(find_spec("paddle").origin).with_name("include") / "paddle", root / "paddle")
    write(root, {path: text for path, (_, text) in FILES.items()} | _OTHERS)
