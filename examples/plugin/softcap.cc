// A custom operator for the CPU: softcap(x, cap) = cap * tanh(x / cap), with its gradient.
#include <cmath>
#include <vector>

#include "paddle/extension.h"

std::vector<paddle::Tensor> Softcap(const paddle::Tensor& x, float cap) {
  auto out = paddle::empty_like(x);
  PD_DISPATCH_FLOATING_TYPES(x.type(), "softcap", ([&] {
    for (int64_t i = 0; i < x.numel(); ++i) out.data<data_t>()[i] = cap * std::tanh(x.data<data_t>()[i] / cap);
  }));
  return {out};
}

std::vector<paddle::Tensor> SoftcapGrad(const paddle::Tensor& x, const paddle::Tensor& out_grad, float cap) {
  auto x_grad = paddle::empty_like(x);
  PD_DISPATCH_FLOATING_TYPES(x.type(), "softcap_grad", ([&] {
    for (int64_t i = 0; i < x.numel(); ++i) {
      auto cosh = std::cosh(x.data<data_t>()[i] / cap);
      x_grad.data<data_t>()[i] = out_grad.data<data_t>()[i] / (cosh * cosh);
    }
  }));
  return {x_grad};
}

PD_BUILD_OP(softcap).Inputs({"X"}).Outputs({"Out"}).Attrs({"cap: float"}).SetKernelFn(PD_KERNEL(Softcap));

PD_BUILD_GRAD_OP(softcap)
    .Inputs({"X", paddle::Grad("Out")})
    .Outputs({paddle::Grad("X")})
    .Attrs({"cap: float"})
    .SetKernelFn(PD_KERNEL(SoftcapGrad));
