"""How Paddle's layers, distributions and optimizers are driven. Scripts quote these functions, so each stands alone."""

from typing import Any

import paddle


def built_in(dtype: str, build: Any) -> Any:
    before = paddle.get_default_dtype()
    paddle.set_default_dtype(dtype)
    try:
        return build()
    finally:
        paddle.set_default_dtype(before)


def with_state(layer: Any, state: dict[str, Any]) -> Any:
    """Puts these tensors in the place of the layer's own, wherever it refers to them."""
    own = dict(layer.state_dict())
    # A layer may keep parameters in lists of lists, which its state_dict does not show.
    nested = {name: rows for name, rows in vars(layer).items() if f"{name}.0.0" in state}
    own |= {f"{name}.{i}.{j}": x for name in nested for i, row in enumerate(nested[name]) for j, x in enumerate(row)}
    new = {id(own[name]): tensor for name, tensor in state.items() if name in own}
    ours = {name: list(x.shape) for name, x in own.items() if name in state or not (x.stop_gradient or id(x) in new)}
    documented = {name: list(tensor.shape) for name, tensor in state.items()}
    assert ours == documented, f"the layer has other parameters than are documented\n{ours}, not {documented}"
    for part in layer.sublayers(include_self=True):
        rows = [row for each in nested.values() for row in each]
        for holder in (each for each in (*vars(part).values(), *rows) if isinstance(each, dict | list)):
            for key, value in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
                if id(value) in new:
                    holder[key] = new[id(value)]
    return layer


def called(layer: Any, earlier_calls: int, training: bool, /, *args: Any, **kwargs: Any) -> Any:
    for _ in range(earlier_calls):
        layer(*args, **kwargs)
    if not training:
        layer.eval()
    return layer(*args, **kwargs)


def asked(attribute: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A method, or a property."""
    return attribute(*args, **kwargs) if callable(attribute) or args or kwargs else attribute


def stepped(build: Any, starts: list[Any], gradients: list[Any]) -> list[Any]:
    """The parameters after each step. `gradients` holds those of all parameters for one step, then for the next."""
    parameters = [paddle.base.framework.EagerParamBase.from_tensor(each) for each in starts]
    optimizer, found = build(parameters), []
    for first in range(0, len(gradients), len(parameters)):
        given = gradients[first : first + len(parameters)]
        if isinstance(optimizer, paddle.optimizer.LBFGS):
            # It needs a loss, and the same one in each step: a bowl whose centre and steepness are drawn.
            def loss() -> Any:
                optimizer.clear_grad()
                parts = zip(parameters, gradients, gradients[len(parameters) :], strict=False)
                total: Any = sum(((x - centre) ** 2 * (1 + weight.tanh() / 2)).sum() for x, centre, weight in parts)
                total.backward()
                return total

            optimizer.step(loss)
        else:
            for parameter, gradient in zip(parameters, given, strict=True):
                parameter.grad = gradient
            optimizer.step()
        if isinstance(optimizer._learning_rate, paddle.optimizer.lr.LRScheduler):
            optimizer._learning_rate.step()
        found.append([each.detach().clone() for each in parameters])
    return found
