"""Finding compounds by the patterns of a language's `compounds.toml`."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import compound_kernels as kernels
from aligner.analysis.result import UPOS, Compounds
from aligner.analysis.shared_rules import model_for
from aligner.analysis.spelling import lower_case
from aligner.analysis.words import Words
from bitext.languages import Language, language_named
from bitext.runtime.workers import map_shards
from bitext.segmenter import Kind
from bitext.text.vocabulary import runs_of_lines
from bitext.text.word_array import WordIndex

_BATCH = 1 << 17  # In words.
_SLOT = re.compile(r"(\*?)([\w|-]+)(?:\{(\d),(\d)\})?")


class _Grammar:
    """Categories as bits, and each pattern written out as sequences of fixed length."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._bits = {name: 1 << bit for bit, name in enumerate(data["categories"])}
        self._of_form: dict[str, int] = {}
        self.of_tag = np.zeros((len(UPOS), len(Kind), 2), np.int32)
        self.any_form = 0
        for name, category in data["categories"].items():
            self._add_category(self._bits[name], category)
        self.forms = WordIndex(list(self._of_form))
        self.of_form = np.array([*self._of_form.values(), 0], np.int32)
        self.kinds = tuple(dict.fromkeys(pattern["kind"] for pattern in data["patterns"]))
        rows = [row for pattern in data["patterns"] for row in self._sequences(pattern)]
        width = max(map(len, rows))
        self.sequences = np.array([row + [0] * (width - len(row)) for row in rows], np.int64)

    def _add_category(self, bit: int, category: dict[str, Any]) -> None:
        tags = [UPOS.index(tag) for tag in category.get("tags", UPOS)]
        kinds = [Kind[kind] for kind in category.get("kinds", Kind.__members__)]
        articles = [category["article"]] if "article" in category else [False, True]
        self.of_tag[np.ix_(tags, kinds, list(map(int, articles)))] |= bit
        for form in category.get("forms", ()):
            self._of_form[form] = self._of_form.get(form, 0) | bit
        if "forms" not in category:
            self.any_form |= bit

    def _mask(self, names: str) -> int:
        return sum(self._bits[name] for name in names.split("|") if name)

    def _sequences(self, pattern: dict[str, str]) -> Iterator[list[int]]:
        slots = _SLOT.findall(pattern["words"])
        head = [is_head for is_head, *_ in slots].index("*")
        context = [self._mask(pattern.get(side, "")) for side in ("not_after", "not_before")]
        for repeats in product(*(range(int(a or 1), int(b or 1) + 1) for _, _, a, b in slots)):
            masks = [
                self._mask(s[1]) for s, n in zip(slots, repeats, strict=True) for _ in range(n)
            ]
            kind = self.kinds.index(pattern["kind"])
            yield [kind, sum(repeats[:head]), len(masks), *context, *masks]


@cache
def _grammar(language: Language) -> _Grammar:
    return _Grammar(
        language.rules("compounds") or language_named(model_for(language)).rules("compounds")
    )


def find_compounds(
    language: Language, words: Words, tags: NDArray[np.uint8], threads: int | None = 1
) -> Compounds:
    """`tags` has an entry for each word."""
    grammar = _grammar(language)
    of_form = grammar.of_form.take(grammar.forms.find(lower_case(words.forms)))
    allowed, column = of_form.take(words.form) | grammar.any_form, 2 * words.kind + words.definite

    def find(lines: NDArray[np.int64]) -> tuple[NDArray[np.int32], ...]:
        entry, rows = words.entry[lines[0] : lines[-1]], words.rows[lines[0] : lines[-1]]
        cells = tags[lines[0] : lines[-1]] * np.int32(2 * len(Kind)) + column.take(entry)
        given = (
            grammar.of_tag.take(cells) & allowed.take(entry),
            lines - lines[0],
            grammar.sequences,
        )
        found = np.empty((len(entry) // 2 + 8, 4), np.int32)
        while (count := kernels.match_sequences(*given, found)) > len(found):
            found = np.empty((count, 4), np.int32)
        first, last, head, kind = found[:count].T
        return rows[first] - words.definite[entry[first]], rows[last] + 1, rows[head], kind

    found = map_shards(find, runs_of_lines(words.bounds, _BATCH), threads)
    first, end, head, kind = map(np.concatenate, zip(*found, strict=True))
    bounds = first.searchsorted(words.text.bounds.astype(np.int32))
    return Compounds(bounds, first, end, head, kind.astype(np.uint8), grammar.kinds)
