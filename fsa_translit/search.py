"""The best spellings of single words, without particles."""

from collections.abc import Sequence

import numpy as np

from fsa_translit.alphabet import Alphabet, Ints, Words
from fsa_translit.model import Model
from fsa_translit.rules import OTHER_SCRIPT, Script
from fsa_translit.search_kernels import NO_SPELLING, Direction, Scratch, hash_endings, search
from fsa_translit.shapes import ANY_SHAPE, Patterns, allowed_shapes, first_rows, pattern_rows

Ranked = list[tuple[int, str]]
"""Costs and spellings, cheapest first."""

_FIRST_CAPACITY = 1 << 16


class WordSearch:
    """Reads words of one script."""

    def __init__(self, model: Model, alphabet: Alphabet, script: Script) -> None:
        self._model, self._alphabet, self._script = model, alphabet, script
        self._direction = _direction(model, alphabet, script)
        self._patterns = Patterns(model.rules)
        self._first_rows = first_rows(model.pattern_weights.patterns)
        self._possible_shapes = dict.fromkeys(model.rules.letters["arabic"], 0)
        for step, shapes in zip(model.steps, model.step_shapes[:, 1].tolist(), strict=True):
            if step.arabic in self._possible_shapes:
                self._possible_shapes[step.arabic] |= shapes

    def best(self, words: Sequence[str], top: int) -> list[Ranked]:
        """The `top` cheapest spellings of each word. A word holds only letters and their marks."""
        bare = [w if w.isalpha() else self._alphabet.letters_of(w, self._script) for w in words]
        coded = self._alphabet.encode(bare)
        rows = np.zeros(len(coded.codes), np.int64)
        if self._script == "arabic":
            rows = pattern_rows([self._patterns.of(word) for word in bare], self._first_rows)
        allowed = np.full(len(coded.codes), ANY_SHAPE, np.int32)
        for word, letters, start in zip(words, bare, coded.starts.tolist(), strict=False):
            if word != letters:
                shapes = allowed_shapes(word, self._model.rules, self._possible_shapes)
                allowed[start : start + len(shapes)] = shapes
        costs, spellings = self._search(coded, rows, allowed, top)
        ranked = list(zip(costs[costs != NO_SPELLING].tolist(), spellings, strict=True))
        ends = np.cumsum((costs != NO_SPELLING).sum(axis=1)).tolist()
        return [ranked[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def _search(self, words: Words, rows: Ints, allowed: Ints, top: int) -> tuple[Ints, list[str]]:
        hashes = np.empty(len(words.codes), np.int64)
        hash_endings(words, hashes)
        costs = np.empty((len(words.starts) - 1, top), np.int64)
        states = len(self._model.transducer.backoff_states)
        longest = int(np.diff(words.starts).max(initial=0))
        capacity, length = _FIRST_CAPACITY, -1
        while length < 0:
            scratch = Scratch.allocate(states, longest, capacity)
            text = np.empty(3 * top * len(words.codes) + capacity, np.uint8)
            length = search(
                self._direction,
                self._model.attested,
                words,
                hashes,
                rows,
                allowed,
                scratch,
                costs,
                text,
            )
            capacity *= 4
        return costs, self._alphabet.decode(text[:length])


def _direction(model: Model, alphabet: Alphabet, script: Script) -> Direction:
    """Relabel the arcs by what they read in `script`, and sort each state's arcs by that."""
    inputs = [getattr(step, script) for step in model.steps]
    outputs = [getattr(step, OTHER_SCRIPT[script]) for step in model.steps]
    chunks, chunk_of_step = np.unique(inputs, return_inverse=True)
    joint = model.transducer
    labels = chunk_of_step.astype(np.uint16)[joint.labels]
    sources = np.repeat(np.arange(len(joint.backoff_states)), np.diff(joint.first_arc))
    order = np.argsort(sources * len(chunks) + labels, kind="stable")
    return Direction(
        joint._replace(
            labels=labels[order], costs=joint.costs[order], targets=joint.targets[order]
        ),
        joint.labels[order],
        alphabet.trie([chunk[::-1] for chunk in chunks.tolist()]),
        alphabet.codes_of("".join(outputs)),
        np.cumsum([0, *map(len, outputs)]),
        model.step_shapes[:, 0].copy(),
        model.step_shapes[:, 1].copy(),
        model.pattern_weights.costs,
    )
