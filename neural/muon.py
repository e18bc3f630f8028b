"""The Muon optimiser (Jordan et al. 2024): momentum, with each matrix's update made orthogonal."""

from collections import defaultdict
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
            by_shape = defaultdict(list)
            for matrix in group["params"]:
                by_shape[matrix.shape].append(matrix)
            # Matrices of one shape are stacked, since a GPU spends most of a small step on calls.
            for shape, matrices in by_shape.items():
                gradients = torch.stack([matrix.grad for matrix in matrices])
                state = self.state[matrices[0]]
                if "momentum" not in state:
                    state["momentum"] = torch.zeros_like(gradients)
                momentum = state["momentum"].lerp_(gradients, 1 - _MOMENTUM)
                updates = _orthogonal(gradients.lerp_(momentum, _MOMENTUM))
                for matrix, update in zip(matrices, updates, strict=True):
                    matrix.mul_(1 - group["lr"] * group["weight_decay"])
                    matrix.sub_(update, alpha=group["lr"] * _ADAM_SIZE * max(shape) ** 0.5)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Bring all the singular values of a stack of matrices near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    norms = torch.linalg.matrix_norm(matrices, keepdim=True)
    matrices = (matrices / (norms + 1e-12)).to(fast_type(matrices.device))
    for _ in range(_ROUNDS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices
