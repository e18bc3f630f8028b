"""Segments seen as words: the article is then a property of the word after it, as in treebanks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.segmenter import Kind
from bitext.text.segmented import SegmentedText
from bitext.text.word_array import WordArray

_ARTICLE = int(Kind.ARTICLE)
_KINDS = len(Kind)


def renumber(values: NDArray[np.int32], limit: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The distinct values in order, and each value's place among them. All are below `limit`."""
    places = np.zeros(limit, np.int32)
    places[values] = 1
    distinct = places.nonzero()[0].astype(np.int32)
    places[distinct] = np.arange(len(distinct))
    return distinct, places.take(values)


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
        row_form, row_kind = (
            text.segments.form_ids.take(text.rows),
            text.segments.kind.take(text.rows),
        )
        is_article = row_kind == _ARTICLE
        after_article = np.zeros(len(row_kind) + 1, np.uint8)
        after_article[1:] = is_article
        after_article[text.bounds] = 0
        rows = (~is_article).nonzero()[0].astype(np.int32)
        combined = ((row_form * _KINDS + row_kind) * 2 + after_article[:-1])[rows]
        distinct, entry = renumber(combined, len(text.segments.form_array) * _KINDS * 2)
        form, kind = np.divmod(distinct >> 1, _KINDS)
        bounds = rows.searchsorted(text.bounds.astype(np.int32))
        return cls(
            text,
            text.segments.form_array,
            row_form,
            row_kind,
            bounds,
            rows,
            entry,
            form,
            kind,
            distinct & 1,
        )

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
