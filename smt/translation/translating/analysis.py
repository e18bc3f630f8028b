"""The lemmas and names among a sentence's tokens."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import UPOS, Analyzer, NameClass
from aligner.analysis.spelling import Spellings
from aligner.analysis.word_list import FIELDS, LEMMA_OF, LEXICON
from bitext.languages import Language
from bitext.segmenter import Kind
from smt.translation.decoder import Token
from smt.translation.translating.sentences import SourceSentence

_LISTED_NAME = FIELDS.index("listed_name")
_PROPER = [UPOS.index("PROPN"), UPOS.index("X")]


def add_readings(sentences: Sequence[SourceSentence], language: Language) -> list[list[int]]:
    """Give each token its lemma and say whether it is a name. Returns where persons are named."""
    lines = [" ".join(map(_as_analysed, sentence.tokens)) for sentence in sentences]
    found = Analyzer.of(language).analyze(lines)
    rows = np.flatnonzero(found.kind == Kind.WORD)
    is_name = (found.name_class[rows] != NameClass.NONE) | np.isin(found.tags[rows], _PROPER)
    columns = found.bounds.searchsorted(rows, "right") - 1, found.token[rows], found.lemma_ids[rows]
    for line, position, lemma, named in zip(
        *(c.tolist() for c in (*columns, is_name)), strict=True
    ):
        tokens = sentences[line].tokens
        word, written, key, *_ = tokens[position]
        tokens[position] = Token(word, written, key, found.lemmas[lemma], named)
    persons: list[list[int]] = [[] for _ in sentences]
    # The tagger alone would take too many capitalised common words for persons.
    is_listed = _profiles(found.forms, language)[found.form_ids[rows], _LISTED_NAME] != 0
    for row in np.flatnonzero(is_listed & (found.name_class[rows] == NameClass.PERSON)).tolist():
        persons[columns[0][row]].append(int(columns[1][row]))
    return persons


def _as_analysed(token: Token) -> str:
    return "0" if token.key else "-" if token.written == "@-@" else token.written


def are_listed(lemmas: Sequence[str], language: Language) -> list[bool]:
    """Whether the analyser's dictionaries have each lemma as a common word, and not as a name."""
    profiles = _profiles(lemmas, language)
    is_word = (profiles[:, LEXICON] | profiles[:, LEMMA_OF]) != 0
    return (is_word & (profiles[:, _LISTED_NAME] == 0)).tolist()


def _profiles(words: Sequence[str], language: Language) -> NDArray[np.uint8]:
    return Analyzer.of(language).word_list.profile(Spellings.of(words).keys)
