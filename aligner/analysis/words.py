"""Segments seen as words: the article is then a property of the word after it, as in treebanks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.kernels.grouping import renumber
from bitext.segmenter import Kind
from bitext.text.segmented import SegmentedText
from bitext.text.word_array import WordArray

Ints = NDArray[np.int32]
Bounds = NDArray[np.int64]

_ARTICLE = int(Kind.ARTICLE)
_KINDS = len(Kind)


@dataclass(frozen=True)
class Words:
    """Line n has the words `bounds[n]:bounds[n + 1]`. Word w is running segment `rows[w]`.

    It is an instance of `entry[w]`. Entry e is a distinct combination of `form[e]`, `kind[e]` and
    `definite[e]`, so all that does not depend on context is worked out once for each entry.
    """

    text: SegmentedText
    forms: WordArray
    row_form: NDArray[np.int32]
    row_kind: NDArray[np.uint8]
    bounds: NDArray[np.int64]
    rows: NDArray[np.int32]
    entry: NDArray[np.int32]
    form: NDArray[np.int32]
    kind: NDArray[np.int32]
    definite: NDArray[np.int32]

    @classmethod
    def of(cls, text: SegmentedText) -> "Words":
        table = text.segments
        row_form, row_kind = table.form_ids.take(text.rows), table.kind.take(text.rows)
        rows, combined = (
            np.empty(np.count_nonzero(row_kind != _ARTICLE), np.int32) for _ in range(2)
        )
        bounds = np.zeros_like(text.bounds)
        _list_words(row_form, row_kind, text.bounds, rows, combined, bounds)
        distinct, entry = renumber(combined, len(table.form_array) * _KINDS * 2)
        form, kind = np.divmod(distinct >> 1, _KINDS)
        forms, definite = table.form_array, distinct & 1
        return cls(text, forms, row_form, row_kind, bounds, rows, entry, form, kind, definite)

    def with_others_at(
        self, places: NDArray[np.int64], others: "Words", picks: NDArray[np.int64]
    ) -> "Words":
        """A copy for the taggers, in which the words at `places` are these `picks` of `others`."""
        entry = self.entry.copy()
        entry[places] = len(self.form) + others.entry[picks]
        return replace(
            self,
            forms=WordArray.joined([self.forms, others.forms]),
            entry=entry,
            form=np.append(self.form, len(self.forms) + others.form),
            kind=np.append(self.kind, others.kind),
            definite=np.append(self.definite, others.definite),
        )

    def spread(self, values: NDArray[Any], for_articles: int) -> NDArray[Any]:
        """A value for each running segment, from one for each word."""
        spread = np.full(len(self.row_kind), for_articles, values.dtype)
        spread[self.rows] = values
        return spread


@kernel
def _list_words(
    form: Ints, kind: NDArray[np.uint8], lines: Bounds, rows: Ints, combined: Ints, bounds: Bounds
) -> None:
    """List the rows that are no articles, each with one number for its form, kind and article."""
    size = 0
    for line in range(len(lines) - 1):
        definite = False
        for row in range(lines[line], lines[line + 1]):
            if kind[row] != _ARTICLE:
                rows[size], combined[size] = row, (form[row] * _KINDS + kind[row]) * 2 + definite
                size += 1
            definite = kind[row] == _ARTICLE
        bounds[line + 1] = size
