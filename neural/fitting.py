"""Gradient descent on a network, an epoch at a time."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim.swa_utils import get_ema_multi_avg_fn

from bitext.errors import UserError
from bitext.runtime.workers import Progress, no_progress
from neural.examples import PADDING, Batch, Examples, Numbers, by_length
from neural.hardware import mixed_precision, recurrent_type
from neural.muon import Muon
from neural.networks import BY_LETTER, Network
from neural.settings import Settings

_WARM_UP_STEPS, _WEIGHT_DECAY, _MAX_GRADIENT_NORM = 40, 0.05, 5.0
_LENGTH_JITTER = 1.5  # Batches of one target length would pad least, but teach a biased length.
_AVERAGED_EPOCHS = 0.5
_SCORED_AT_A_TIME = 1024


class Epoch(NamedTuple):
    """The seconds since training began, and an epoch's perplexities per letter."""

    seconds: float
    train_perplexity: float
    dev_perplexity: float


def losses(network: Network, batch: Batch) -> Tensor:
    """Give minus the natural log of each target's probability."""
    device, is_narrow = batch.source.device, next(network.parameters()).dtype != torch.float32
    with mixed_precision(device, torch.float32 if is_narrow else recurrent_type(device)):
        logits = network.decode(batch.target[:, :-1], *network.encode(batch.source))[0]
    wanted = batch.target[:, 1:]
    letters = cross_entropy(
        logits.float().flatten(0, 1), wanted.flatten(), ignore_index=PADDING, reduction="none"
    )
    return letters.view_as(wanted).sum(1)


@torch.no_grad()
def log_probabilities(network: Network, examples: Examples) -> NDArray[np.float32]:
    found = np.empty(len(examples), np.float32)
    device = next(network.eval().parameters()).device
    lengths = np.count_nonzero(examples.target, 1)
    for rows in by_length(examples.source, _SCORED_AT_A_TIME, lengths):
        found[rows] = -losses(network, examples.batch(rows, device)).cpu().numpy()
    return found


def perplexity(network: Network, examples: Examples) -> float:
    letters = np.count_nonzero(examples.target[:, 1:])
    return math.exp(-log_probabilities(network, examples).sum(dtype=float) / letters)


@dataclass
class Trainer:
    """Trains `network` in place, and keeps a running average of its weights.

    The learning rate falls in a straight line to 0 at the last epoch. Each epoch has its own seed,
    so a run that is resumed ends as one that was never stopped.
    """

    network: Network
    settings: Settings
    history: list[Epoch] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.average, self.best = self.network.copy(), self.network.copy()
        self.optimizers = _optimizers(self.network, self.settings.learning_rate)
        self._device = next(self.network.parameters()).device
        # Small float16 gradients would round to nothing. bfloat16 has float32's range.
        is_float16 = recurrent_type(self._device) == torch.float16
        self.scaler = torch.amp.GradScaler(self._device.type, enabled=is_float16)

    @property
    def is_done(self) -> bool:
        waited = len(self.history) - self._best_epoch()
        return len(self.history) >= self.settings.epochs or waited >= self.settings.patience

    def train_epoch(
        self,
        examples: Examples,
        weights: NDArray[np.float32],
        dev: Examples | None,
        progress: Progress = no_progress,
    ) -> None:
        """Train on each example once. The average becomes `best` if it sets a record on `dev`."""
        began, epoch = time.perf_counter(), len(self.history)
        batches = self._batches(examples)
        total = torch.zeros((), device=self._device)
        self.network.train()
        for done, rows in enumerate(batches):
            progress(f"epoch {epoch + 1} of {self.settings.epochs}", done, len(batches))
            step = epoch * len(batches) + done
            found = losses(self.network, examples.batch(rows, self._device))
            shares = torch.from_numpy(weights[rows] * (len(batches) / len(examples)))
            self._step(found @ shares.to(self._device, non_blocking=True), step, len(batches))
            total += found.detach().sum()
        on_train = math.exp(min(total.item() / np.count_nonzero(examples.target[:, 1:]), 100))
        if math.isnan(on_train):
            raise UserError("training diverged. Lower the learning rate")
        on_dev = on_train if dev is None else perplexity(self.average, dev)
        before = self.history[-1].seconds if self.history else 0.0
        self.history.append(Epoch(before + time.perf_counter() - began, on_train, on_dev))
        if self._best_epoch() == len(self.history):
            self.best.load_state_dict(self.average.state_dict())

    def _best_epoch(self) -> int:
        on_dev = [epoch.dev_perplexity for epoch in self.history]
        return 1 + int(np.argmin(on_dev)) if on_dev else 0

    def _batches(self, examples: Examples) -> Sequence[Numbers]:
        random = np.random.default_rng([self.settings.seed, len(self.history)])
        torch.manual_seed(int(random.integers(2**62)))
        order = random.normal(np.count_nonzero(examples.target, 1), _LENGTH_JITTER)
        batches = list(by_length(examples.source, self.settings.batch, order))
        return [batches[number] for number in random.permutation(len(batches))]

    def _step(self, loss: Tensor, step: int, steps_in_epoch: int) -> None:
        left = 1 - step / (steps_in_epoch * self.settings.epochs)
        rate = self.settings.learning_rate * min((step + 1) / _WARM_UP_STEPS, 1) * left
        self.network.zero_grad()
        self.scaler.scale(loss).backward()
        for optimizer in self.optimizers:
            (group,) = optimizer.param_groups
            group["lr"] = rate
            self.scaler.unscale_(optimizer)
            # The scaler skips only the optimiser whose own gradients overflowed. A norm taken over
            # both would carry the overflow to the other one's weights.
            torch.nn.utils.clip_grad_norm_(group["params"], _MAX_GRADIENT_NORM)
            self.scaler.step(optimizer)
        self.scaler.update()
        horizon = 1 + min(step / 4, _AVERAGED_EPOCHS * steps_in_epoch)
        update_average = get_ema_multi_avg_fn(decay=1 - 1 / horizon)
        update_average(list(self.average.parameters()), list(self.network.parameters()), None)


def _optimizers(network: Network, rate: float) -> list[torch.optim.Optimizer]:
    """Muon trains the hidden matrices, in far fewer steps than Adam. Adam trains the rest."""
    matrices, others = list[Tensor](), list[Tensor]()
    for name, weights in network.named_parameters():
        is_hidden = weights.squeeze().ndim == 2 and not name.startswith(BY_LETTER)
        (matrices if is_hidden else others).append(weights)
    adam = torch.optim.Adam(others, rate, (0.9, 0.98), fused=True)
    return [adam, Muon(matrices, rate, _WEIGHT_DECAY)]
