"""A small table that gives words of about a hundred languages their nearest English concepts.

It is distilled from LaBSE's input vectors by `experiments/models/word_vectors.py`. Two words are
alike if they share a concept. The table holds hashes of words, not the words themselves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Cells, Corpus, Shard
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.hashing import Keys, mix
from bitext.runtime.lazy import one_at_a_time
from bitext.storage.model_checks import Arrays, check_shapes, opening
from bitext.storage.model_folders import load_folder, save_folder
from bitext.text.code_points import Codes
from bitext.text.lines import PathLike
from bitext.text.vocabulary import bounds_of, lengths_of
from bitext.text.word_array import Respelling

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Bounds = NDArray[np.int64]
Senses = NDArray[np.uint16]
"""A sense is a concept's number times `LEVELS`, plus a weight below `LEVELS`. Zero is none."""

CONCEPTS, LEVELS = 8_192, 8
SENSES_IN_A_ROW = 3
MOST_PARTNERS = 8
"""A word that is alike to more words of its pair than this tells nothing."""
SHIPPED = Path(__file__).parent / "data" / "model"

_KIND, _VERSION = "concepts", 1
_BUCKETS = 1 << 16
_SENSES_OF_A_WORD = 9
_SHORTEST_START, _SHORTEST_LATER_PART, _LONGEST_PART = 3, 5, 24
_LONGEST_WORD = 64
_RIVALRY, _LEAST_STRENGTH = 3.0, 0.05
_IDEOGRAPHS = 0x3400, 0x9FFF  # Each is a word by itself.

_fold_case = Respelling(str.casefold, needs_context=lambda _: False)


@dataclass(frozen=True)
class ConceptTable:
    """A row holds 16 bits of a word's hash and some senses. The next 16 bits give its bucket."""

    bounds: Bounds  # Bucket n has the rows `bounds[n]:bounds[n + 1]`.
    rows: Senses

    @classmethod
    def of(cls, words: Sequence[str], senses: Senses) -> "ConceptTable":
        """Case-folded `words`, each with a row of senses. A word with more senses is repeated."""
        folded, keys = _fold_case(words), np.empty(len(words), np.int64)
        _hash_words(folded.codes, folded.bounds, keys)
        buckets, checks = keys >> 16 & _BUCKETS - 1, keys.astype(np.uint16)
        rows = np.column_stack([checks, senses])[np.argsort(buckets, kind="stable")]
        return cls(bounds_of(np.bincount(buckets, minlength=_BUCKETS)), rows)

    @staticmethod
    @one_at_a_time
    @cache
    def shipped() -> "ConceptTable":
        arrays = load_folder(SHIPPED, _KIND, _VERSION).arrays
        with opening(SHIPPED):
            layout = {"sizes": ("uint8", _BUCKETS), "rows": ("uint16", "rows", 1 + SENSES_IN_A_ROW)}
            check_shapes(arrays, layout)
        return ConceptTable(bounds_of(arrays["sizes"]), arrays["rows"])

    def save(self, path: PathLike) -> None:
        arrays: Arrays = {"sizes": lengths_of(self.bounds).astype(np.uint8), "rows": self.rows}
        save_folder(path, _KIND, _VERSION, {}, arrays, {}, overwrite=True)

    def senses(self, words: Sequence[str]) -> Senses:
        """A row for each word, from its longest known start and from the known parts after that."""
        senses = np.zeros((len(words), _SENSES_OF_A_WORD), np.uint16)
        folded, keys = _fold_case(words), np.empty(_LONGEST_PART + 1, np.int64)
        _look_up(folded.codes, folded.bounds, self.bounds, self.rows, keys, senses)
        return senses

    def over(self, corpus: Corpus) -> "CorpusConcepts":
        return CorpusConcepts(corpus, [self.senses(t.segments.form_array) for t in corpus.texts])


@dataclass(frozen=True)
class CorpusConcepts:
    corpus: Corpus
    senses: Sequence[Senses]  # For each side, a row for each form.

    def evidence(self, shard: Shard) -> Evidence:
        """The cells of a shard whose two segments share a concept."""
        source, target = (
            senses.take(text.segments.form_ids[text.rows[span.rows]], axis=0)
            for senses, text, span in zip(self.senses, self.corpus.texts, shard.spans, strict=True)
        )
        size = int(lengths_of(shard.source.bounds) @ lengths_of(shard.target.bounds))
        cells, strength = np.empty((size, 3), np.int32), np.empty(size, np.float32)
        found = _share_concepts(
            source,
            shard.source.bounds,
            target,
            shard.target.bounds,
            np.full(CONCEPTS, -1, np.int32),
            np.empty(target.shape, np.int32),
            np.zeros(len(target), np.int32),
            cells,
            strength,
        )
        bests = np.zeros(len(source), np.float32), np.zeros(len(target), np.float32)
        kept = _weaken(cells[:found], strength, shard.source.bounds, shard.target.bounds, *bests)
        return Evidence(Cells(*cells[:kept].T.copy()), strength[:kept].copy())


@kernel
def _hash_words(codes: Codes, word_bounds: Bounds, keys: Keys) -> None:
    for word in range(len(keys)):
        keys[word] = 0
        for code in codes[word_bounds[word] : word_bounds[word + 1] - 1]:
            keys[word] = mix(keys[word], code)


@kernel
def _look_up(
    codes: Codes, word_bounds: Bounds, bounds: Bounds, rows: Senses, keys: Keys, senses: Senses
) -> None:
    for word in range(len(senses)):
        first, end = word_bounds[word], word_bounds[word + 1] - 1
        at, filled = first, 0
        while at < end <= first + _LONGEST_WORD:
            longest, keys[0] = min(end - at, _LONGEST_PART), 0
            for size in range(longest):
                keys[size + 1] = mix(keys[size], codes[at + size])
            shortest = min(_SHORTEST_START, longest) if at == first else _SHORTEST_LATER_PART
            if _IDEOGRAPHS[0] <= codes[at] <= _IDEOGRAPHS[1]:
                shortest = 1
            before, step = filled, 1
            for size in range(longest, shortest - 1, -1):
                filled = _copy_senses(keys[size], bounds, rows, senses[word], filled)
                if filled > before:
                    step = size
                    break
            at += step


@lean_kernel
def _copy_senses(key: int, bounds: Bounds, rows: Senses, senses: Senses, filled: int) -> int:
    """Put the senses of the word with this key after the `filled` ones, and count them all."""
    bucket = key >> 16 & _BUCKETS - 1
    for row in range(bounds[bucket], bounds[bucket + 1]):
        if rows[row, 0] == key & 0xFFFF:
            for sense in rows[row, 1:]:
                if sense and filled < len(senses):
                    senses[filled] = sense
                    filled += 1
    return filled


@kernel
def _share_concepts(
    source: Senses,
    source_bounds: Bounds,
    target: Senses,
    target_bounds: Bounds,
    latest: Ints,
    earlier: Ints,
    best: Ints,
    cells: Ints,
    likeness: Floats,
) -> int:
    """List each cell with the greatest product of the weights of a shared concept.

    The target's senses of each concept form a chain, from `latest[concept]` through `earlier`.
    """
    found = 0
    for sentence in range(len(source_bounds) - 1):
        first, end = target_bounds[sentence], target_bounds[sentence + 1]
        for j in range(first, end):
            for k, sense in enumerate(target[j]):
                if not sense:
                    break
                earlier[j, k] = latest[sense // LEVELS]
                latest[sense // LEVELS] = j * _SENSES_OF_A_WORD + k
        for i in range(source_bounds[sentence], source_bounds[sentence + 1]):
            low, high = end, first
            for sense in source[i]:
                if not sense:
                    break
                link = latest[sense // LEVELS]
                while link >= first * _SENSES_OF_A_WORD:
                    j, k = divmod(link, _SENSES_OF_A_WORD)
                    best[j] = max(best[j], (sense % LEVELS) * (target[j, k] % LEVELS))
                    low, high, link = min(low, j), max(high, j + 1), earlier[j, k]
            for j in range(low, high):
                if best[j]:
                    cells[found, 0], cells[found, 1] = sentence, i - source_bounds[sentence]
                    cells[found, 2], likeness[found] = j - first, best[j] / (LEVELS - 1) ** 2
                    found, best[j] = found + 1, 0
    return found


@kernel
def _weaken(
    cells: Ints,
    likeness: Floats,
    source_bounds: Bounds,
    target_bounds: Bounds,
    source_best: Floats,
    target_best: Floats,
) -> int:
    """Weaken each cell by how much better its two words match other words.

    The cells that stay are moved to the front, and their number is returned.
    """
    for n in range(len(cells)):
        i, j = source_bounds[cells[n, 0]] + cells[n, 1], target_bounds[cells[n, 0]] + cells[n, 2]
        source_best[i] = max(source_best[i], likeness[n])
        target_best[j] = max(target_best[j], likeness[n])
    kept = row_start = last = 0
    for n in range(len(cells)):
        i, j = source_bounds[cells[n, 0]] + cells[n, 1], target_bounds[cells[n, 0]] + cells[n, 2]
        if i != last:
            kept = row_start = kept if kept - row_start <= MOST_PARTNERS else row_start
            last = i
        behind = source_best[i] + target_best[j] - 2 * likeness[n]
        strength = min(likeness[n], 1.0) / (1 + _RIVALRY * behind) ** 2
        if strength >= _LEAST_STRENGTH:
            for axis in range(3):
                cells[kept, axis] = cells[n, axis]
            likeness[kept] = strength
            kept += 1
    return kept if kept - row_start <= MOST_PARTNERS else row_start
