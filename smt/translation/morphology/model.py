"""The three steps of a factored translation: of the lemma, of the factors, and to a surface form.

A template is a word's factor together with the function word before it, if that goes with it. So
"the schools" has the lemma "school" and the template "the *s", which may become "ال*ات" or "ال~".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.grouping import best_of_each, find_keys
from bitext.storage.model_checks import check_indices, check_shapes, opening
from bitext.storage.model_folders import load_folder, pack_strings, save_folder, unpack_strings
from bitext.text.lines import PathLike
from bitext.text.vocabulary import expand_ranges, join_keys
from smt.translation.moses_ini import Feature

FOLDER = "lemmas"
FEATURE = Feature("GuessScores", "GuessScores0", (-1.5, -0.7, -1.0), {"num-features": "3"})
"""For a generated phrase: 1, the log of 1 more than its word's count, and its function words."""

LEMMA_PAIR = np.dtype(
    [("source", np.int32), ("target", np.int32), ("forward", np.float32), ("backward", np.float32)]
)
"""`forward` is P(target lemma | source lemma), and `backward` the reverse."""
TEMPLATE_PAIR = np.dtype([("key", np.int64), ("before", np.int32), ("probability", np.float32)])
"""`key` joins a source template to a target factor, and `before` is a target function word."""
FORM = np.dtype([("lemma", np.int32), ("factor", np.int32), ("weight", np.float32)])
"""`weight` says how much the form's lemma favours its factor."""

_KIND, _VERSION = "lemmas", 1
_STRINGS = ("source_lemmas", "source_templates", "function_words", "form_words")
_LAYOUT = {
    "lemma_pairs": (LEMMA_PAIR, "lemma_pairs"),
    "template_pairs": (TEMPLATE_PAIR, "template_pairs"),
    "forms": (FORM, "forms"),
    "word_keys": ("int64", "words"),
    "word_counts": ("int64", "words"),
}
_MOST_PHRASES = 6

Records = NDArray[np.void]


class Generated(NamedTuple):
    """A target phrase, with P(target | source) and P(source lemma | target lemma)."""

    words: list[str]
    forward: float
    backward: float


@dataclass(frozen=True, eq=False)
class FactoredModel:
    """Each table of records is sorted by its first field."""

    source_lemmas: list[str]
    source_templates: list[str]
    function_words: list[str]
    """Those of the target. The first is empty, and stands for none."""
    form_words: list[str]
    """The spelling of each of `forms`."""
    lemma_pairs: Records
    template_pairs: Records
    forms: Records
    word_keys: NDArray[np.int64]
    word_counts: NDArray[np.int64]
    """How often the corpus has the source word with each of the sorted keys."""

    def counts(self, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return how often the corpus has each source word, given its `key_of`."""
        return np.append(self.word_counts, 0)[find_keys(self.word_keys, keys)]

    def translate(self, lemmas: Sequence[str], templates: Sequence[str]) -> list[list[Generated]]:
        """Return the likeliest few phrases for each source lemma in its template, best first."""
        lemma_ids, template_ids = (
            np.array([known.get(name, -1) for name in names], np.int32)
            for known, names in zip(self._source_ids, (lemmas, templates), strict=True)
        )
        asker, pairs = _rows_with(self.lemma_pairs, lemma_ids)
        pair, form_rows = _row_numbers(self.forms, pairs["target"])
        wanted = join_keys(template_ids[asker[pair]], self.forms["factor"][form_rows])
        form, shapes = _rows_with(self.template_pairs, wanted)
        pair, form_rows = pair[form], form_rows[form]
        weights = shapes["probability"] * self.forms["weight"][form_rows]
        forward = pairs["forward"][pair] * weights / np.bincount(pair, weights)[pair]
        best = best_of_each(asker[pair], forward, _MOST_PHRASES)
        columns = asker[pair], shapes["before"], form_rows, forward, pairs["backward"][pair]
        found: list[list[Generated]] = [[] for _ in lemmas]
        for number, before, row, *scores in zip(*(c[best].tolist() for c in columns), strict=True):
            words = [self.function_words[before]] * bool(before) + [self.form_words[row]]
            found[number].append(Generated(words, *scores))
        return found

    @cached_property
    def _source_ids(self) -> list[dict[str, int]]:
        names = self.source_lemmas, self.source_templates
        return [dict(zip(own, range(len(own)), strict=True)) for own in names]

    def save(self, path: PathLike) -> None:
        arrays = {name: getattr(self, name) for name in _LAYOUT}
        arrays |= {name: pack_strings(getattr(self, name)) for name in _STRINGS}
        save_folder(path, _KIND, _VERSION, {}, arrays, {}, overwrite=True)

    @classmethod
    def load(cls, path: PathLike) -> "FactoredModel":
        arrays = load_folder(path, _KIND, _VERSION).arrays
        with opening(path):
            check_shapes(arrays, _LAYOUT)
            strings = [unpack_strings(arrays[name]) for name in _STRINGS]
            model = cls(*strings, **{name: arrays[name] for name in _LAYOUT})  # type: ignore[arg-type]
            check_indices("before", model.template_pairs["before"], len(model.function_words))
            check_indices("forms", np.arange(len(model.forms)), len(model.form_words))
            return model


def template_of(before: str, factor: str) -> str:
    return f"{before} {factor}"


def _row_numbers(
    table: Records, keys: NDArray[np.integer]
) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """Return the rows whose first field is one of `keys`: the index of that key, and the row's."""
    assert table.dtype.names
    column = np.ascontiguousarray(table[table.dtype.names[0]])
    starts = column.searchsorted(keys)
    sizes = column.searchsorted(keys, "right") - starts
    return np.arange(len(keys)).repeat(sizes), expand_ranges(starts, sizes)


def _rows_with(table: Records, keys: NDArray[np.integer]) -> tuple[NDArray[np.intp], Records]:
    owners, rows = _row_numbers(table, keys)
    return owners, table.take(rows)
