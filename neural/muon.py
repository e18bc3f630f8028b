"""The Muon optimiser (Jordan et al. 2024): momentum, with each matrix's update made orthogonal."""

from collections.abc import Iterable

import torch
from torch import Tensor

from neural.hardware import fast_type

_MOMENTUM = 0.9
_NEWTON_SCHULZ, _ROUNDS = (3.4445, -4.7750, 2.0315), 5
_ADAM_SIZE = 0.2  # The usual size of Adam's updates, so that one learning rate serves both.


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    """PyTorch's own always multiplies in bfloat16, which many processors can only emulate."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for matrix in group["params"]:
                if "momentum" not in self.state[matrix]:
                    self.state[matrix]["momentum"] = torch.zeros_like(matrix)
                momentum = self.state[matrix]["momentum"]
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM))
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=group["lr"] * _ADAM_SIZE * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = (matrix / (matrix.norm() + 1e-12)).to(fast_type(matrix.device))
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
