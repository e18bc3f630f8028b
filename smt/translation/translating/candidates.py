"""The entries of n-best lists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.formats.moses_escaping import escape
from smt.translation.moses_ini import FeatureKind, MosesConfig
from smt.translation.translating.reading import Layout
from smt.translation.translating.writing import Decoded


@dataclass(frozen=True)
class Candidate:
    """One entry of an n-best list. Links join the model's tokens, source first."""

    line: int
    text: str
    tokens: list[str]
    features: dict[str, tuple[float, ...]]
    score: float
    links: list[tuple[int, int]]

    def in_moses_format(self) -> str:
        features = " ".join(
            " ".join([f"{name}=", *(f"{value + 0:g}" for value in values)])
            for name, values in self.features.items()
        )
        links = " ".join(f"{source}-{target}" for source, target in self.links)
        fields = self.line, " ".join(self.tokens), features, f"{self.score:g}", links
        return " ||| ".join(map(str, fields))


class Partial(NamedTuple):
    """A translation of some parts of a line."""

    text: str
    tokens: list[str]
    source_length: int
    links: list[tuple[int, int]]
    features: NDArray[np.float64]
    score: float

    def then(self, other: "Partial") -> "Partial":
        moved = [(s + self.source_length, t + len(self.tokens)) for s, t in other.links]
        return Partial(
            self.text + other.text,
            self.tokens + other.tokens,
            self.source_length + other.source_length,
            self.links + moved,
            self.features + other.features,
            self.score + other.score,
        )


def candidates_of(
    layouts: Sequence[Layout],
    found: Sequence[Sequence[Decoded]],
    texts: Sequence[str],
    config: MosesConfig,
    size: int,
    first_line: int,
) -> Iterator[Candidate]:
    """Yield the `size` best entries of each line.

    `found` has the translations of each sentence of the `layouts`, and `texts` spells them all.
    """
    weights, spelled = config.weights, iter(texts)
    translated = [[_translated(one, next(spelled), weights) for one in own] for own in found]
    for line, layout in enumerate(layouts, first_line):
        parts = [
            [_copied(part, weights)] if isinstance(part, str) else translated[part]
            for part in layout
        ]
        for best in _best_combinations(parts, size):
            values = config.split(best.features)
            features = {f.name: own for f, own in values if f.kind != FeatureKind.UNKNOWN}
            yield Candidate(line, best.text, best.tokens, features, best.score, best.links)


def _translated(decoded: Decoded, text: str, weights: NDArray[np.float64]) -> Partial:
    tokens, sentence = list(decoded.tokens), decoded.sentence
    for target, source in decoded.literal_positions().items():
        tokens[target] = escape(sentence.literals[source].text)
    score = float((decoded.features * weights).sum())
    return Partial(text, tokens, len(sentence.tokens), list(decoded.links), decoded.features, score)


def _copied(text: str, weights: NDArray[np.float64]) -> Partial:
    words = text.split()
    return Partial(text, list(map(escape, words)), len(words), [], 0 * weights, 0.0)


def _best_combinations(parts: Sequence[Sequence[Partial]], size: int) -> list[Partial]:
    """The best ways to take one translation of each part. Each part lists its own best first."""
    best = list(parts[0])
    for part in parts[1:]:
        # The pair of ranks i and j, from 1, has i * j - 1 others that are at least as good.
        ranks = [(i, j) for i in range(len(best)) for j in range(min(len(part), size // (i + 1)))]
        scores = {(i, j): best[i].score + part[j].score for i, j in ranks}
        best = [best[i].then(part[j]) for i, j in nlargest(size, scores, key=scores.__getitem__)]
    return best
