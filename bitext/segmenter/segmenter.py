"""The trained segmenter."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.languages import ARABIC, Language, language_named
from bitext.runtime.lazy import one_at_a_time
from bitext.runtime.workers import map_shards
from bitext.segmenter import evidence, kernels
from bitext.segmenter.characters import CleanText, clean_tokens
from bitext.segmenter.clitics import load_clitics
from bitext.segmenter.features import KeyTable, choose
from bitext.segmenter.literals import Literals, Protected, scan_tokens, without_accelerators
from bitext.segmenter.pieces import Pieces, find_pieces
from bitext.segmenter.segments import Segments
from bitext.storage.model_checks import (
    Arrays,
    check_shapes,
    check_sorted,
    feature_signature,
    opening,
)
from bitext.storage.model_folders import load_folder, save_folder
from bitext.storage.opened_models import cache_by_folder
from bitext.text.code_points import Codes
from bitext.text.lines import PathLike
from bitext.text.word_array import WordArray

_KIND, _VERSION = "segmenter", 1
_BATCH = 1024  # words whose features are held at once, few enough to stay in the processor's cache
_TOKENS_AT_A_TIME = 16_384  # keeps the working arrays small
_LAYOUT = {
    "stem_keys": ("uint32", "stems"),
    "stems": ("uint16", "stems"),
    "weights": ("int16", 1 << evidence.BITS),
}


def _features() -> str:
    return feature_signature(ARABIC.rules("segmenter_features"), kernels.FACTS, evidence.BITS)


@dataclass(frozen=True)
class Segmenter:
    """Ranks the possible cuts of each Arabic word with a linear model, as Farasa does."""

    stems: KeyTable
    weights: NDArray[np.int16]
    inputs: Mapping[str, str]

    @staticmethod
    def load(path: PathLike) -> "Segmenter":
        folder = load_folder(path, _KIND, _VERSION, _features())
        keys, entries, weights = map(folder.arrays.__getitem__, _LAYOUT)
        with opening(path):
            check_shapes(folder.arrays, _LAYOUT)
            check_sorted("stem_keys", keys)
        return Segmenter(KeyTable(keys, entries), weights, folder.inputs)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        arrays: Arrays = {
            "stem_keys": self.stems.keys,
            "stems": self.stems.entries.astype(np.uint16),
            "weights": self.weights,
        }
        save_folder(path, _KIND, _VERSION, {}, arrays, self.inputs, overwrite, features=_features())

    def segment(self, tokens: Iterable[str]) -> Segments:
        """Cut each of these Arabic `tokens` by itself, whatever else is in the list."""
        return _segment(tokens, ARABIC, self)

    def choose_affixes(self, codes: Codes, pieces: Pieces) -> NDArray[np.int32]:
        """A prefix and a suffix for each piece. Both are 0 for all but Arabic words."""
        chosen = np.zeros((len(pieces.start), 2), np.int32)
        words = (pieces.content & kernels.ARABIC).nonzero()[0]
        for first in range(0, len(words), _BATCH):
            batch = words[first : first + _BATCH]
            start, end = pieces.start[batch], pieces.end[batch]
            cuts = evidence.list_cuts(codes, start, end)
            features = evidence.features_of(codes, start, end, cuts, self.stems)
            chosen[batch] = cuts[choose(features, cuts[:, 0].copy(), self.weights), 1:]
        return chosen


def segment_tokens(
    tokens: Iterable[str],
    language: str | Language = ARABIC,
    literals: Literals | None = None,
    threads: int | None = 1,
) -> Segments:
    """Cut tokens into words, clitics, numbers and punctuation.

    Args:
        tokens: What stands between spaces. Give each distinct one once: context plays no part.
        language: A tag, a folder or a `Language`. Arabic's rules also serve for English.
        literals: What the scanner found in the tokens, if they were scanned within their lines.
        threads: How many threads to use. None is one for each core.
    """
    language = language_named(language)
    clitics = _opened(language.segmenter) if language.segmenter else None
    return _segment(tokens, language, clitics, literals, threads)


_opened = one_at_a_time(cache_by_folder(Segmenter.load))


def _segment(
    tokens: Iterable[str],
    language: Language,
    clitics: Segmenter | None,
    given: Literals | None = None,
    threads: int | None = 1,
) -> Segments:
    if isinstance(tokens, str):
        raise UserError("expected a list of tokens, not one string")
    words = WordArray.of(tokens if isinstance(tokens, list | WordArray) else list(tokens))

    def segment_from(first: int) -> Segments:
        batch = words.part(first, first + _TOKENS_AT_A_TIME)
        literals: Literals = (
            scan_tokens(batch)
            if given is None
            else {n: given.get(first + n, ()) for n in range(len(batch))}
        )
        text = clean_tokens(without_accelerators(batch, literals), language.spelling)
        protected = Protected.of(text, literals)
        pieces = find_pieces(
            text, protected, language.writing if language.cuts_characters else None
        )
        uncut = np.zeros((len(pieces.start), 2), np.int32)
        affixes = clitics.choose_affixes(text.codes, pieces) if clitics else uncut
        return _tabulate(text, pieces, affixes, protected)

    firsts = range(0, max(len(words), 1), _TOKENS_AT_A_TIME)
    tables = list(map_shards(segment_from, firsts, threads))
    return tables[0] if len(tables) == 1 else Segments.joined(tables)


def _tabulate(
    text: CleanText, pieces: Pieces, chosen: NDArray[np.int32], protected: Protected
) -> Segments:
    clitics = load_clitics()
    capacity = len(pieces.start) + int(np.count_nonzero(chosen)) * kernels.MOST_PARTS
    edges, kinds = np.empty((2, capacity), np.int64), np.empty(capacity, np.uint8)
    forms = np.empty(len(text.codes) + len(pieces.start) * clitics.most_added, np.uint32)
    rows, size = kernels.write_rows(
        text.codes,
        pieces.start,
        pieces.end,
        pieces.content,
        chosen,
        clitics.prefix_table,
        clitics.suffix_table,
        clitics.pool,
        edges,
        kinds,
        forms,
    )
    distinct, form_ids = WordArray(forms[:size]).numbered()
    first, last = edges[:, :rows]
    literal = np.zeros(len(text.codes), np.uint8)
    literal[protected.start] = protected.literal
    offsets = text.offsets
    offsets[text.bounds[:-1]] = 0  # Silent characters that open a token go with its first row.
    return Segments(
        bounds=first.searchsorted(text.bounds).astype(np.int32),
        start=offsets[first],
        end=offsets[last],
        kind=kinds[:rows],
        form_ids=form_ids,
        form_array=distinct,
        literal=literal[first],
    )
