"""Fitting a trained network to names like the dev pairs.

Dev pairs are too few to train on for long. So a copy of the network is trained on them briefly,
and the training pairs that gain most from that are taken to be like them (Moore and Lewis 2010). A
second copy learns from those and then from dev. The result is the mean of the two copies' weights.
"""

import logging
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from bitext.runtime.workers import Progress
from fsa_translit.automaton.rules import Script
from fsa_translit.names.writing import WordCounts
from neural.examples import Letters, examples_of
from neural.fitting import Trainer, log_probabilities, perplexity
from neural.networks import Network
from neural.settings import Settings

_log = logging.getLogger(__name__)

_FEWEST_DEV_PAIRS, _SHARE_CHOSEN = 100, 0.4


class _Schedule(NamedTuple):
    epochs: int
    batch: int
    share_of_rate: float


_ON_DEV, _ON_CHOSEN = _Schedule(6, 64, 0.2), _Schedule(1, 256, 0.4)


class Adapted(NamedTuple):
    network: Network
    validation_network: Network
    """A network adapted without `unseen`, so that rescoring can be fitted on those pairs."""
    unseen: WordCounts


@dataclass(frozen=True)
class Adapter:
    """Fine-tunes copies of a network, coding pairs as its training did."""

    letters: Letters
    directions: Sequence[Script]
    native: Container[tuple[str, str]]
    settings: Settings
    progress: Progress

    def adapt(self, network: Network, words: WordCounts, dev: WordCounts) -> Adapted:
        """The network stays as it is unless one half of `dev` teaches something about the other."""
        if len(dev) < _FEWEST_DEV_PAIRS:
            _log.info("not adapting: that takes %d dev pairs", _FEWEST_DEV_PAIRS)
            return Adapted(network, network, dev)
        seen, unseen = (dict(sorted(dev.items())[half::2]) for half in (0, 1))
        probe = self._fine_tuned(network, seen, _ON_DEV)
        check = examples_of(unseen, self.letters, self.directions)[0]
        before, after = perplexity(network, check), perplexity(probe, check)
        if after >= before:
            _log.info("not adapting: the dev pairs are like the training pairs")
            return Adapted(network, network, dev)
        _log.info("adapting to dev, which lowers its perplexity from %.3f to %.3f", before, after)
        primed = self._fine_tuned(network, self._most_like_dev(words, network, probe), _ON_CHOSEN)
        final = _mean(*(self._fine_tuned(start, dev, _ON_DEV) for start in (network, primed)))
        return Adapted(final, _mean(probe, self._fine_tuned(primed, seen, _ON_DEV)), unseen)

    def _most_like_dev(self, words: WordCounts, network: Network, probe: Network) -> WordCounts:
        """Of two directions, only the one to Arabic is asked, since its answers vary less."""
        examples, pairs = examples_of(words, self.letters, self.directions[-1:])[0], sorted(words)
        gains = log_probabilities(probe, examples) - log_probabilities(network, examples)
        chosen = np.argsort(-gains, kind="stable")[: int(_SHARE_CHOSEN * len(pairs)) + 1]
        return {pairs[row]: words[pairs[row]] for row in chosen.tolist()}

    def _fine_tuned(self, network: Network, words: WordCounts, schedule: _Schedule) -> Network:
        rate = schedule.share_of_rate * self.settings.learning_rate
        settings = replace(
            self.settings, epochs=schedule.epochs, batch=schedule.batch, learning_rate=rate
        )
        trainer = Trainer(network.copy(), settings)
        examples, weights = examples_of(words, self.letters, self.directions, self.native)
        for _ in range(schedule.epochs):
            trainer.train_epoch(
                examples, weights, None, lambda _, *done: self.progress("adapting", *done)
            )
        return trainer.average


@torch.no_grad()
def _mean(first: Network, second: Network) -> Network:
    mean = first.copy()
    for own, other in zip(mean.parameters(), second.parameters(), strict=True):
        own.lerp_(other, 0.5)
    return mean
