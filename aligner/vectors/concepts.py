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
from aligner.corpus.shards import Corpus, Shard
from aligner.vectors.likeness import Bounds, Floats, Ints, against_rivals, forms_in, room_for_cells
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.hashing import mix
from bitext.storage.model_checks import check_shapes, opening
from bitext.storage.model_folders import load_folder, save_folder
from bitext.text.lines import PathLike
from bitext.text.vocabulary import bounds_of, lengths_of

Senses = NDArray[np.uint16]
"""A sense is a concept's number times `LEVELS`, plus a weight below `LEVELS`. Zero is none."""

CONCEPTS, LEVELS = 8_192, 8
SENSES_IN_A_ROW = 3
SHIPPED = Path(__file__).parent / "data" / "model"

_KIND, _VERSION = "concepts", 1
_BUCKETS = 1 << 16
_SENSES_OF_A_WORD = 9
_SHORTEST_START, _SHORTEST_LATER_PART, _LONGEST_PART = 3, 5, 24
_LONGEST_WORD = 64
_IDEOGRAPHS = 0x3400, 0x9FFF  # Each is a word by itself.


@dataclass(frozen=True)
class ConceptTable:
    """A row holds 16 bits of a word's hash and some senses. The next 16 bits give its bucket."""

    bounds: Bounds  # Bucket n has the rows `bounds[n]:bounds[n + 1]`.
    rows: Senses

    @classmethod
    def of(cls, words: Sequence[str], senses: Senses) -> "ConceptTable":
        """Case-folded `words`, each with a row of senses. A word with more senses is repeated."""
        keys = np.empty(len(words), np.int64)
        _hash_words(*_code_points(words), keys)
        buckets, checks = keys >> 16 & _BUCKETS - 1, keys.astype(np.uint16)
        rows = np.column_stack([checks, senses])[np.argsort(buckets, kind="stable")]
        return cls(bounds_of(np.bincount(buckets, minlength=_BUCKETS)), rows)

    @staticmethod
    @cache
    def shipped() -> "ConceptTable":
        arrays = load_folder(SHIPPED, _KIND, _VERSION).arrays
        with opening(SHIPPED):
            layout = {"sizes": ("uint8", _BUCKETS), "rows": ("uint16", "rows", 1 + SENSES_IN_A_ROW)}
            check_shapes(arrays, layout)
        return ConceptTable(bounds_of(arrays["sizes"]), np.array(arrays["rows"]))

    def save(self, path: PathLike) -> None:
        arrays = {"sizes": lengths_of(self.bounds).astype(np.uint8), "rows": self.rows}
        save_folder(path, _KIND, _VERSION, {}, arrays, {}, overwrite=True)

    def senses(self, words: Sequence[str]) -> Senses:
        """A row for each word, from its longest known start and from the known parts after that."""
        senses = np.zeros((len(words), _SENSES_OF_A_WORD), np.uint16)
        keys = np.empty(_LONGEST_PART + 1, np.int64)
        _look_up(*_code_points(words), self.bounds, self.rows, keys, senses)
        return senses

    def over(self, corpus: Corpus) -> "CorpusConcepts":
        return CorpusConcepts(corpus, [self.senses(text.segments.forms) for text in corpus.texts])


@dataclass(frozen=True)
class CorpusConcepts:
    corpus: Corpus
    senses: Sequence[Senses]  # For each side, a row for each form.

    def evidence(self, shard: Shard) -> Evidence:
        """The cells of a shard whose two segments share a concept."""
        forms = forms_in(self.corpus, shard)
        source, target = (own.take(at, axis=0) for own, at in zip(self.senses, forms, strict=True))
        cells, likeness = room_for_cells(shard)
        found = _share_concepts(
            source,
            shard.source.bounds,
            target,
            shard.target.bounds,
            np.full(CONCEPTS, -1, np.int32),
            np.empty(target.shape, np.int32),
            np.zeros(len(target), np.int32),
            cells,
            likeness,
        )
        return against_rivals(shard, cells[:found], likeness[:found])


def _code_points(words: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """The case-folded words, each ended by a line feed, and the places of those line feeds."""
    text = "\n".join([*words, ""]).casefold()
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes, np.flatnonzero(codes == ord("\n"))


@kernel
def _hash_words(codes: NDArray[np.uint32], ends: NDArray[np.intp], keys: Bounds) -> None:
    for word, end in enumerate(ends):
        keys[word] = 0
        for at in range(ends[word - 1] + 1 if word else 0, end):
            keys[word] = mix(keys[word], codes[at])


@kernel
def _look_up(
    codes: NDArray[np.uint32],
    ends: NDArray[np.intp],
    bounds: Bounds,
    rows: Senses,
    keys: Bounds,
    senses: Senses,
) -> None:
    for word, end in enumerate(ends):
        first = at = ends[word - 1] + 1 if word else 0
        filled = 0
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
