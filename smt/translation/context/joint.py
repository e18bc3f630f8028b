"""A neural joint model (Devlin et al. 2014), which chooses each target word by both its contexts.

It sees the target words before it, and the source words around its anchor: the rarest source word
that it is linked to. It is trained to tell the real word from other translations of that anchor
(Zhang et al. 2015), so its score is how much likelier the context makes the word, as a log ratio,
and needs no normalising.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.text.vocabulary import TokenizedText, bounds_of, lengths_of
from smt.translation.context import network
from smt.translation.context.network import WIDTH, Examples, Floats, Rows
from smt.translation.context.traits import UNSEEN, WORD
from smt.translation.context.windows import Windows

HISTORY = 3
LINKED, BEFORE, AFTER = ROLES = range(3)
"""How a target word stands to its anchor. An unlinked word borrows that of a linked neighbour."""

_WINDOW = np.arange(-2, 3, dtype=np.int32)
_PAST = -1 - np.arange(HISTORY, dtype=np.int32)
_EPOCHS = 2
_NOISE_WORDS, _UNRELATED_NOISE = 5, 0.2
_CUT_HISTORIES = 0.15  # The decoder also scores phrases before it knows what precedes them.


class Anchors(NamedTuple):
    """One entry for each target token."""

    tokens: NDArray[np.int32]
    roles: NDArray[np.int32]

    @classmethod
    def of(
        cls,
        source: Windows,
        links: tuple[NDArray[np.int32], NDArray[np.int32]],
        bounds: NDArray[np.int64],
        fallbacks: NDArray[np.int32],
        looks_back: NDArray[np.bool_] | None = None,
    ) -> "Anchors":
        """Anchor the tokens of target phrases or sentences.

        Args:
            source: The source sentences.
            links: The source token and the target token of each link.
            bounds: The bounds of the target phrases.
            fallbacks: For each phrase, the source token to use if it has no link.
            looks_back: The unlinked tokens that prefer the neighbour before to the one after.
        """
        anchors = cls(*np.full((2, bounds[-1]), -1, np.int32))
        rarities = source.traits[:, WORD].take(source.places)
        looks_back = np.zeros(bounds[-1], bool) if looks_back is None else looks_back
        _anchor(anchors, *links, rarities, bounds, fallbacks, looks_back)
        return anchors


class Layout(NamedTuple):
    """The network's rows: a block for each source offset, then for the word and its history."""

    source_size: int
    target_size: int

    @property
    def rows(self) -> int:
        return self._first_role + len(ROLES)

    def source_rows(self, source: Windows, anchors: Anchors) -> Rows:
        roles = self._first_role + anchors.roles
        return np.column_stack([source.rows(anchors.tokens, _WINDOW), roles])

    def target_rows(self, traits: Rows, back: int | NDArray[np.int32]) -> Rows:
        """The rows of words that stand `back` places before the word that is scored."""
        return traits + (len(_WINDOW) * self.source_size + back * self.target_size)

    @property
    def _first_role(self) -> int:
        return len(_WINDOW) * self.source_size + (1 + HISTORY) * self.target_size


def source_parts(weights: Floats, layout: Layout, source: Windows) -> Floats:
    """What each token adds to the hidden layers in each role: shape (tokens, roles, width)."""
    tokens, roles = np.divmod(np.arange(len(ROLES) * len(source.places), dtype="i4"), len(ROLES))
    return _add_rows(weights, layout.source_rows(source, Anchors(tokens, roles)))


def target_parts(weights: Floats, layout: Layout, traits: Rows) -> Floats:
    """Each word's output vector, and then what it adds to the hidden layers of later words."""
    places = np.arange(1 + HISTORY, dtype=np.int32)[:, None]
    return _add_rows(weights, layout.target_rows(traits[:, None], places))


def _add_rows(weights: Floats, rows: Rows) -> Floats:
    """The networks of an ensemble lie side by side, and act as one that is wider."""
    members, size, _ = weights.shape
    starts = size * np.arange(members, dtype=np.int32)[:, None]
    return network.add_rows(weights.reshape(-1, WIDTH), rows[..., None, :] + starts).ravel()


@dataclass(frozen=True)
class TrainingData:
    layout: Layout
    source: Windows
    target: Windows
    anchors: Anchors
    groups: NDArray[np.int32]
    """A number for each target token. Tokens with the same anchor word, or no link, share one."""
    group_bounds: NDArray[np.int64]
    traits_by_group: Rows

    @classmethod
    def of(
        cls,
        texts: tuple[TokenizedText, TokenizedText],
        windows: tuple[Windows, Windows],
        links: tuple[NDArray[np.int32], NDArray[np.int32]],
    ) -> "TrainingData":
        """`links` has the source token and the target token of each link."""
        (source, target), layout = texts, Layout(windows[0].size, windows[1].size)
        looks_back = np.random.default_rng(0).random(len(target.ids), np.float32) < 0.4
        firsts = source.bounds[:-1].astype(np.int32)
        anchors = Anchors.of(windows[0], links, target.bounds, firsts, looks_back)
        groups = (source.ids.take(anchors.tokens) + 1) * (anchors.roles == LINKED)
        traits = windows[1].traits.take(windows[1].places.take(groups.argsort(kind="stable")), 0)
        return cls(layout, *windows, anchors, groups, bounds_of(np.bincount(groups)), traits)

    def train(self, seed: int) -> Floats:
        random, sizes = np.random.default_rng(seed), lengths_of(self.group_bounds)

        def examples(tokens: NDArray[np.intp]) -> Examples:
            groups, shape = self.groups.take(tokens)[:, None], (len(tokens), _NOISE_WORDS)
            noise = self.group_bounds[groups] + (random.random(shape) * sizes[groups]).astype(int)
            is_unrelated = random.random(shape, np.float32) < _UNRELATED_NOISE
            noise[is_unrelated] = random.integers(len(self.groups), size=is_unrelated.sum())
            real = self.target.around(tokens, np.zeros(1, np.int32))
            candidates = np.hstack([real, self.traits_by_group.take(noise, 0)])
            labels = np.zeros(candidates.shape[:2], np.int8)
            labels[:, 0] = 1
            outputs, offset = self.layout.target_rows(candidates, 0), -float(np.log(_NOISE_WORDS))
            return Examples(self._inputs(tokens, random), outputs, labels, offset)

        return network.train(examples, len(self.groups), self.layout.rows, _EPOCHS, random)

    def _inputs(self, tokens: NDArray[np.intp], random: np.random.Generator) -> Rows:
        history = self.target.around(tokens, _PAST)
        known = random.random(len(tokens), np.float32) * (HISTORY / _CUT_HISTORIES)
        history[known[:, None] < -_PAST] = UNSEEN
        anchors = Anchors(*(column.take(tokens) for column in self.anchors))
        past = self.layout.target_rows(history, -_PAST[:, None]).reshape(len(tokens), -1)
        return np.hstack([self.layout.source_rows(self.source, anchors), past])


@kernel
def _anchor(
    anchors: Anchors,
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    rarities: NDArray[np.int32],
    bounds: NDArray[np.int64],
    fallbacks: NDArray[np.int32],
    looks_back: NDArray[np.bool_],
) -> None:
    tokens, roles = anchors
    for link in range(len(sources)):
        source, target = sources[link], targets[link]
        if tokens[target] < 0 or (rarities[source], source) > (
            rarities[tokens[target]],
            tokens[target],
        ):
            tokens[target], roles[target] = source, LINKED
    for phrase in range(len(fallbacks)):
        nearest = -1
        for target in range(bounds[phrase + 1] - 1, bounds[phrase] - 1, -1):
            if roles[target] == LINKED:
                nearest = tokens[target]
            elif nearest >= 0:
                tokens[target], roles[target] = nearest, BEFORE
        nearest = -1
        for target in range(bounds[phrase], bounds[phrase + 1]):
            if roles[target] == LINKED:
                nearest = tokens[target]
            elif nearest >= 0 and (tokens[target] < 0 or looks_back[target]):
                tokens[target], roles[target] = nearest, AFTER
            elif tokens[target] < 0:
                tokens[target], roles[target] = fallbacks[phrase], BEFORE
