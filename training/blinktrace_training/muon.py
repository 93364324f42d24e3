"""Muon (Jordan et al., 2024): momentum, orthogonalised, for weight matrices; AdamW for all else.

torch's own takes no convolutions, and works in bfloat16, which many processors only emulate.
"""

from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_MIN_SIDE = 16  # depthwise filters and output layers are too thin to gain
_ADAM_RMS = 0.2  # of a typical AdamW update, so that one learning rate suits both


class Muon(torch.optim.AdamW):
    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None or weight.ndim < 2 or min(weight.shape[:2]) < _MIN_SIDE:
                    continue
                state = self.state[weight]
                if not state:
                    state.update(step=torch.zeros(()), exp_avg=torch.zeros_like(weight))
                state["exp_avg"].lerp_(weight.grad, 1 - _MOMENTUM)
                update = orthogonalised(weight.grad.lerp(state["exp_avg"], _MOMENTUM).flatten(1))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * _ADAM_RMS * max(update.shape) ** 0.5)
                weight.grad = None  # AdamW passes over it
        return super().step(closure)


def orthogonalised(matrix: Tensor) -> Tensor:
    """`matrix` with its singular values pushed towards one, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix
