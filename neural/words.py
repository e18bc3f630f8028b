"""A network as a `WordModel`."""

import copy
import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from fsa_translit.automaton.rules import Script
from fsa_translit.names.writing import Writing
from neural.examples import NATIVE, START, UNTAGGED, Examples, Letters, by_length, trimmed
from neural.fitting import log_probabilities
from neural.hardware import limit_cpu_caches, recurrent_type, torch_threads
from neural.networks import Network
from neural.search import beam_search

# A CPU is fastest while a step fits its cache. A GPU needs far more to be kept busy.
_PREFIXES_AT_A_TIME = {"cpu": 1024, "cuda": 65_536}
_WORDS_AT_A_TIME = {"cpu": 500, "cuda": 20_000}


class NetworkWords:
    """Spells and scores words. A call uses one CPU thread, so several can run at once."""

    def __init__(
        self,
        network: Network,
        writing: Writing,
        directions: Sequence[Script],
        device: torch.device,
    ) -> None:
        limit_cpu_caches()
        self.directions, self.words_at_a_time = directions, _WORDS_AT_A_TIME[device.type]
        self._network = network.copy().to(device, recurrent_type(device)).eval()
        self._letters, self._device, self._tag = Letters.of(writing), device, UNTAGGED
        self._allowed = {
            to: torch.tensor(self._letters.codes_of(writing.written(to)).tolist(), device=device)
            for to in directions
        }

    def as_native(self) -> "NetworkWords":
        """Give a model with the same network, which tells it that every word is native."""
        tagged = copy.copy(self)
        tagged._tag = NATIVE
        return tagged

    def propose(self, words: Sequence[str], to: Script, beam: int) -> list[dict[str, float]]:
        coded, found = self._letters.encode(words, self._tag), [dict[str, float]() for _ in words]
        size = max(_PREFIXES_AT_A_TIME[self._device.type] // beam, 1)
        with torch_threads(1):
            for rows in by_length(coded, size, np.arange(len(words))):
                source = trimmed(coded[rows], self._device)
                searched = beam_search(self._network, source, START[to], self._allowed[to], beam)
                spellings, scores = (part.cpu().numpy() for part in searched)
                filled = scores > -math.inf
                owners = rows.repeat(filled.sum(1)).tolist()
                texts = self._letters.decode(spellings[filled])
                for row, text, score in zip(owners, texts, scores[filled].tolist(), strict=True):
                    found[row][text] = score
        return found

    def score(
        self, words: Sequence[str], spellings: Sequence[str], to: Script
    ) -> NDArray[np.float32]:
        examples = Examples.of(self._letters, words, spellings, [to] * len(words), self._tag)
        with torch_threads(1):
            return log_probabilities(self._network, examples)
