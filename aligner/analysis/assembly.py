"""Putting an analysis together from what is known of each word."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.compounds import find_compounds
from aligner.analysis.result import UPOS, Analysis, Compounds, NameClass
from aligner.analysis.words import Words
from bitext.languages import Language
from bitext.segmenter import Kind
from bitext.segmenter.clitics import load_clitics
from bitext.text.segmented import SegmentedText
from bitext.text.word_array import WordArray

_DETERMINER, _SYMBOL, _OTHER = map(UPOS.index, ("DET", "SYM", "X"))


def assemble(
    language: Language,
    words: Words,
    tags: NDArray[np.uint8],
    name_class: NDArray[np.uint8],
    lemmas: Sequence[str],
    lemma_of_word: NDArray[np.int32],
    threads: int | None = 1,
    with_compounds: bool = True,
) -> Analysis:
    """The arrays have an entry for each word, and `lemmas` may repeat. Articles are filled in."""
    text = words.text
    has_articles = len(words.rows) < len(text.rows)
    literal = (text.segments.literal > 0).take(text.rows).nonzero()[0]  # Each is its own lemma.
    literal_forms = words.forms.take(words.row_form[literal])
    article = WordArray.of([load_clitics().rules["article"]] * has_articles)
    distinct, lemma_ids = WordArray.joined(
        [WordArray.of(lemmas), literal_forms, article]
    ).numbered()
    row_lemmas = words.spread(lemma_ids.take(lemma_of_word), lemma_ids[-1] if has_articles else 0)
    row_class = words.spread(name_class, 0)
    named = name_class.nonzero()[0]  # The article of a name is a part of it.
    definite = words.rows[named[words.definite[words.entry[named]] > 0]]
    row_class[definite - 1] = row_class[definite]
    row_tags = words.spread(tags, _DETERMINER)
    if len(literal):
        row_lemmas[literal] = lemma_ids[len(lemmas) :][: len(literal)]
        row_class[literal] = NameClass.NONE
        row_tags[literal] = np.where(words.row_kind[literal] == Kind.PUNCTUATION, _SYMBOL, _OTHER)
        tags = row_tags[words.rows]
    return Analysis(
        written_in=language,
        bounds=text.bounds,
        token=text.token,
        start=text.segments.start.take(text.rows),
        end=text.segments.end.take(text.rows),
        kind=words.row_kind,
        form_ids=words.row_form,
        form_array=words.forms,
        lemma_ids=row_lemmas,
        lemma_array=distinct,
        tags=row_tags,
        name_class=row_class,
        compounds=find_compounds(language, words, tags, threads)
        if with_compounds
        else Compounds.none(len(text)),
    )


def untagged(text: SegmentedText) -> Analysis:
    """An analysis that knows only numbers and punctuation. Each word is X, and its own lemma."""
    words = Words.of(text)
    tag_of_kind = np.full(len(Kind), _OTHER, np.uint8)
    tag_of_kind[[Kind.NUMBER, Kind.PUNCTUATION]] = UPOS.index("NUM"), UPOS.index("PUNCT")
    tags, forms = tag_of_kind[words.row_kind[words.rows]], words.row_form[words.rows]
    names = np.zeros_like(tags)
    return assemble(text.language, words, tags, names, words.forms, forms, with_compounds=False)
