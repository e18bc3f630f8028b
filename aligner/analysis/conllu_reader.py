"""Another tool's CoNLL-U as an analysis of our own segments."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from aligner.analysis.assembly import assemble
from aligner.analysis.result import UPOS, Analysis, NameClass
from aligner.analysis.shared_rules import read_data
from aligner.analysis.words import Words
from bitext import arabic
from bitext.errors import UserError
from bitext.languages import Language, language_named
from bitext.segmenter import Kind
from bitext.segmenter.treebank import TreebankWord, read_treebank
from bitext.text.lines import TextSource, name_of
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText

_LABELS = read_data("labels")
_TAGS = {tag: UPOS.index(_LABELS["tags"].get(tag, tag)) for tag in (*UPOS, *_LABELS["tags"])}
_TAG_OF_KIND = {Kind[kind]: UPOS.index(tag) for kind, tag in _LABELS["kinds"].items()}
_ARTICLE = int(Kind.ARTICLE)
_NAME_IN_MISC = re.compile(f"\\|(?:{'|'.join(_LABELS['name_keys'])})=([^|]+)", re.IGNORECASE)
_NOT_OF_LEMMA = re.compile(_LABELS["not_of_lemma"])

_Labelled = tuple[str, str, int, int]
"""A word's form, lemma, tag and name class."""


def read_conllu(
    source: TextSource, encoding: str = "utf-8", language: str | Language | None = None
) -> tuple[TokenizedText, Analysis]:
    """Each sentence is a line, whose tokens are what stands between spaces in its text.

    The rows are those that `analyze` gives. Each takes its tag, lemma and name class from the word
    that it overlaps most, and compounds are found from those tags. A sentence with no words
    is an empty line.

    Args:
        source: A CoNLL-U file, or its lines.
        encoding: The file's encoding.
        language: The text's language. By default it is told from the text.
    """
    text, readings, reading = _read_tokens(source, encoding)
    segmented = segment_text(
        text, None if language is None else language_named(language), by_token=True
    )
    segments = segmented.segments
    firsts, labelled = [], list[tuple[str, int, int]]()
    for token, their_words in readings:
        firsts.append(len(labelled) - segments.bounds[token])
        kinds = segments.kind[segments.bounds[token] : segments.bounds[token + 1]].tolist()
        labelled += _label_segments(segments.forms_of(token), kinds, their_words)
    words = Words.of(segmented)
    shifts = np.array(firsts, np.int32)[reading].repeat(np.diff(segments.bounds)[text.ids])
    place = (segmented.rows + shifts)[words.rows]
    tags, names = np.array([row[1:] for row in labelled], np.uint8).reshape(-1, 2)[place].T
    lemmas = [lemma for lemma, _, _ in labelled]
    return text, assemble(segmented.language, words, tags.copy(), names, lemmas, place)


def _read_tokens(
    source: TextSource, encoding: str
) -> tuple[TokenizedText, list[tuple[int, tuple[_Labelled, ...]]], NDArray[np.int32]]:
    """The text; its distinct readings, as token type and words; and each token's reading."""
    lines, name = [], name_of(source)
    numbers: dict[tuple[str, tuple[_Labelled, ...]], int] = {}
    reading = []
    for sentence in read_treebank(source, encoding):
        lines.append(" ".join(token.text for token in sentence))
        for token in sentence:
            key = token.text, tuple([_labels(word, name) for word in token.words])
            reading.append(numbers.setdefault(key, len(numbers)))
    text = TokenizedText.from_lines(lines)
    type_of = {token: number for number, token in enumerate(text.types)}
    return text, [(type_of[token], words) for token, words in numbers], np.array(reading, np.int32)


def _labels(word: TreebankWord, file: str) -> _Labelled:
    if word.tag not in _TAGS:
        cause = f"the fourth column needs a universal tag such as NOUN, not '{word.tag[:20]}'"
        raise UserError.at(file, word.line, cause)
    name = _NAME_IN_MISC.search(f"|{word.misc}")
    return word.form, word.lemma, _TAGS[word.tag], name_class_of(name[1]) if name else 0


@lru_cache(maxsize=256)
def name_class_of(label: str) -> NameClass:
    """The class that a label such as B-PER, S-GPE or Person.PERSON names, if any."""
    classes = [_LABELS["names"].get(part) for part in re.split(r"[-._]", label.upper())]
    return NameClass[next(filter(None, classes), "NONE")]


def best_matches(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """For each of our pieces of a token, the one of theirs with which it shares most letters."""
    spelled = [[arabic.fold(arabic.clean(piece)) for piece in side] for side in (ours, theirs)]
    our_owner, their_owner = (
        [number for number, piece in enumerate(side) for _ in piece] for side in spelled
    )
    shared = [Counter({0: 0}) for _ in ours]
    for step in Levenshtein.opcodes(*map("".join, spelled)):
        for i, j in zip(
            range(step.src_start, step.src_end), range(step.dest_start, step.dest_end), strict=False
        ):
            shared[our_owner[i]][their_owner[j]] += 1
    return [counts.most_common(1)[0][0] for counts in shared]


def _label_segments(
    forms: list[str], kinds: list[int], words: tuple[_Labelled, ...]
) -> list[tuple[str, int, int]]:
    """The lemma, tag and name class of each segment of a token."""
    # With as many words on both sides, they are taken to match. An article goes with its word.
    sources = list(accumulate((kind != _ARTICLE for kind in kinds[:-1]), initial=0))[: len(forms)]
    if sources[-1:] != [len(words) - 1]:
        sources = best_matches(forms, [word[0] for word in words])
    # Where we cut a word that they keep whole, its stem has first claim on its labels.
    stems = Counter(w for w, kind in zip(sources, kinds, strict=True) if kind not in _TAG_OF_KIND)
    pieces = Counter(sources)
    labelled = []
    for form, kind, source in zip(forms, kinds, sources, strict=True):
        whole, lemma, tag, name = words[source]
        if kind in _TAG_OF_KIND and pieces[source] > 1:
            labelled.append((form, _TAG_OF_KIND[Kind(kind)], name * (kind == Kind.PUNCTUATION)))
        else:
            lemma = _NOT_OF_LEMMA.sub("", arabic.clean(lemma))
            covers_more = stems[source] > 1 or (pieces[source] > 1 and lemma == arabic.clean(whole))
            labelled.append((form if covers_more or not lemma else lemma, tag, name))
    return labelled
