"""Encoder-decoders over letters.

Shapes: B words of S letters each, so the source is never padded. Each word has K spellings of T
letters, in rows that follow each other, and they share its memory. H is the hidden size.
"""

import copy
from abc import ABC, abstractmethod
from typing import Self

import torch
from torch import Tensor, nn

from neural.settings import Settings

Tensors = tuple[Tensor, ...]
BY_LETTER = ("embedding", "output")
"""The layers whose weights have a row for each letter."""


class Network(nn.Module, ABC):  # type: ignore[misc]
    @abstractmethod
    def encode(self, source: Tensor) -> tuple[Tensors, Tensors]:
        """Read letters (B, S). Give the memory, each (B, ...), and first state, each (B, H)."""

    @abstractmethod
    def decode(self, previous: Tensor, memory: Tensors, state: Tensors) -> tuple[Tensor, Tensors]:
        """Read letters (B K, T). Give the next ones' logits (B K, T, letters) and the state."""

    def copy(self) -> Self:
        """Make a deep copy, with each layer's weights in one block again, as cuDNN needs."""
        copied = copy.deepcopy(self)
        for layer in copied.modules():
            if isinstance(layer, nn.RNNBase):
                layer.flatten_parameters()
        return copied


def build_network(settings: Settings, letters: int) -> Network:
    return (GruNetwork if settings.is_from_paper else LstmNetwork)(settings, letters)


class LstmNetwork(Network):
    """Two LSTM layers on each side, with dot-product attention after each of the decoder's.

    No attention feeds back into its own layer, so training runs a whole word through each layer in
    one call. The second layer still sees where the first has looked.
    """

    def __init__(self, settings: Settings, letters: int) -> None:
        super().__init__()
        hidden, embedding = settings.hidden, settings.embedding
        self.dropout = _WordDropout(settings.dropout)
        self.embedding = nn.Embedding(letters, embedding)
        self.encoder = nn.ModuleList(
            nn.LSTM(size, hidden // 2, batch_first=True, bidirectional=True)
            for size in (embedding, hidden)
        )
        self.decoder = nn.ModuleList(
            nn.LSTM(size, hidden, batch_first=True) for size in (embedding, hidden)
        )
        self.queries = nn.ModuleList(nn.Linear(hidden, hidden, bias=False) for _ in self.decoder)
        self.memory_norm, self.middle_norm = nn.LayerNorm(hidden), nn.LayerNorm(hidden)
        self.bridge = nn.Linear(hidden, hidden)
        self.mix = nn.Linear(2 * hidden, hidden)
        self.output = nn.Linear(hidden, letters)

    def encode(self, source: Tensor) -> tuple[Tensors, Tensors]:
        lower = self.encoder[0](self.dropout(self.embedding(source)))[0]
        memory = self.memory_norm(lower + self.encoder[1](self.dropout(lower))[0])
        cell = self.bridge(memory[:, 0])
        return (self.dropout(memory),), (cell.tanh(), cell, *[torch.zeros_like(cell)] * 2)

    def decode(self, previous: Tensor, memory: Tensors, state: Tensors) -> tuple[Tensor, Tensors]:
        letters = self.dropout(self.embedding(previous))
        lower, lower_state = self.decoder[0](letters, (state[0][None], state[1][None]))
        middle = self.middle_norm(2 * lower + _attend(self.queries[0](lower), memory[0]))
        upper, upper_state = self.decoder[1](self.dropout(middle), (state[2][None], state[3][None]))
        upper = middle + 2 * upper
        both = torch.cat([self.dropout(upper), _attend(self.queries[1](upper), memory[0])], -1)
        logits = self.output(self.dropout(self.mix(both).relu()))
        return logits, tuple(part[0] for part in (*lower_state, *upper_state))


def _attend(queries: Tensor, memory: Tensor) -> Tensor:
    """Queries (B K, T, H) read the memory (B, S, H)."""
    words, _, hidden = memory.shape
    scores = queries.reshape(words, -1, hidden) @ memory.mT * hidden**-0.5
    return (scores.softmax(-1) @ memory).view_as(queries)


class GruNetwork(Network):
    """The four models of Hadj Ameur, Meziane and Guessoum (2017).

    At each step the decoder reads the encoder's last state (their equation 2) or a sum of all its
    states (8 and 9), weighed by a feed-forward layer as in Bahdanau, Cho and Bengio (2015).
    """

    def __init__(self, settings: Settings, letters: int) -> None:
        super().__init__()
        hidden, embedding = settings.hidden, settings.embedding
        directions = 2 if settings.architecture.startswith("bi-") else 1
        self.attends = "att-" in settings.architecture
        self.dropout = _WordDropout(settings.dropout)
        self.embedding = nn.Embedding(letters, embedding)
        # As in OpenNMT, which the paper used, the two directions share the hidden size.
        self.encoder = nn.GRU(
            embedding, hidden // directions, batch_first=True, bidirectional=directions == 2
        )
        self.decoder = nn.GRUCell(embedding + hidden, hidden)
        self.output = nn.Linear(hidden, letters)
        if self.attends:
            self.key = nn.Linear(hidden, hidden)
            self.query = nn.Linear(hidden, hidden, bias=False)
            self.energy = nn.Linear(hidden, 1, bias=False)

    def encode(self, source: Tensor) -> tuple[Tensors, Tensors]:
        states, last = self.encoder(self.embedding(source))
        summary = torch.cat(last.unbind(), -1)
        return (states, self.key(states)) if self.attends else (summary,), (summary,)

    def decode(self, previous: Tensor, memory: Tensors, state: Tensors) -> tuple[Tensor, Tensors]:
        hidden, steps = state[0], []
        for letter in self.embedding(previous).unbind(1):
            hidden = self.decoder(torch.cat([letter, self._context(hidden, memory)], -1), hidden)
            steps.append(hidden)
        return self.output(self.dropout(torch.stack(steps, 1))), (hidden,)

    def _context(self, hidden: Tensor, memory: Tensors) -> Tensor:
        words = len(memory[0])
        if not self.attends:
            return memory[0].repeat_interleave(len(hidden) // words, 0)
        states, keys = memory
        queries = self.query(hidden).view(words, -1, 1, hidden.shape[-1])
        # Products and sums, since matrices this thin multiply slowly.
        weights = self.energy.weight.to(keys.dtype)
        scores = ((queries + keys[:, None]).tanh_() * weights).sum(-1, keepdim=True)  # (B, K, S, 1)
        return (scores.softmax(2) * states[:, None]).sum(2).flatten(0, 1)


class _WordDropout(nn.Module):  # type: ignore[misc]
    """One mask for all of a word's letters. On a CPU, drawing a mask for each is slow."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.share):
            return states
        kept = torch.rand(len(states), 1, states.shape[-1], device=states.device) >= self.share
        return states * (kept / (1 - self.share)).to(states.dtype)
