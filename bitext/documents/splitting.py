"""Splitting paragraphs into sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from bitext.documents.numbering import label_length, label_values
from bitext.documents.parts import Paragraph, Sentence, share_seconds
from bitext.documents.punctuation import SENTENCE_ENDS
from bitext.languages import Language
from bitext.languages.spelling import MARKS
from bitext.text.scanner import find_literals

_LONGEST_QUOTATION = 200  # Characters. A longer one is split, as if it had no quotation marks.
_CHARACTERS_AT_A_TIME = 20_000
_CONTEXT = 80
_QUOTES_AND_BRACKETS = re.compile("""["“”„«»‹›()「」]|(?<!\\w)['‘]|['’](?!\\w)""")
_INNER_END = re.compile(f"[{SENTENCE_ENDS}]..", re.DOTALL)
_WORD_AND_STOP = re.compile(rf"(\d ?)?(?<![\w{MARKS}])([^\W\d_][\w{MARKS}]*)\.\Z")
_FOOTNOTE_MARKS = re.compile(r"(?:\[\d{1,3}\])+ ?")


def split_sentences(paragraphs: Iterable[Paragraph], language: Language) -> list[Sentence]:
    """The sentences of a document. A label such as `3.` stays with the sentence that it starts.

    Args:
        paragraphs: As `read_paragraphs` gives them.
        language: Its abbreviations end no sentence.
    """
    sentences = []
    for text, number, seconds in paragraphs:
        cuts = [0, *_boundaries(text, language), len(text)]
        texts = [text[start:end].strip() for start, end in pairwise(cuts)]
        times = share_seconds(seconds, texts) if seconds else [None] * len(texts)
        for n, (piece, span) in enumerate(zip(texts, times, strict=True)):
            sentences.append(Sentence(piece, n == 0, None if n else number, span))
    return _with_labels(sentences)


def as_sentences(lines: Sequence[Paragraph]) -> list[Sentence]:
    """Take each line as one sentence. A blank line gives an empty one, and starts a paragraph."""
    after_blank = [True, *(not line.text for line in lines)]
    return _with_labels(
        [
            Sentence(line.text, starts, line.number, line.seconds)
            for line, starts in zip(lines, after_blank, strict=False)
        ]
    )


def _with_labels(sentences: list[Sentence]) -> list[Sentence]:
    values = label_values(sentence.text for sentence in sentences)
    return [
        sentence if value is None else sentence._replace(number=value)
        for sentence, value in zip(sentences, values, strict=True)
    ]


def _boundaries(text: str, language: Language) -> Iterator[int]:
    """Where sentences start, but for the first: sentencex's boundaries, less the false ones."""
    if not _INNER_END.search(text):
        return
    start = 0
    for cut in _proposed(text, language.code):
        if marks := _FOOTNOTE_MARKS.match(text, cut):
            cut = marks.end()
        if start < cut < len(text) and _is_boundary(text, start, cut, language):
            yield cut
            start = cut


def _proposed(text: str, code: str) -> Iterator[int]:
    for start, end in _pieces(text, code):
        if end - start > _LONGEST_QUOTATION:
            unquoted = _QUOTES_AND_BRACKETS.sub(" ", text[start:end])
            for _, inner in list(_pieces(unquoted, code))[:-1]:
                # An opening quotation mark belongs to the sentence after it.
                cut = start + inner
                yield text.rfind(" ", cut - 3, cut) + 1 or cut
        yield end


def _pieces(text: str, code: str) -> Iterator[tuple[int, int]]:
    """The spans of sentencex's sentences. It gets a long text in parts, to keep its time linear."""
    import sentencex

    done = 0
    while done < len(text):
        part = text[done : done + _CHARACTERS_AT_A_TIME]
        ends = [found["end_index"] for found in sentencex.get_sentence_boundaries(code, part)]
        is_last = done + len(part) == len(text)
        ends = [*ends[:-1], len(part)] if is_last or len(ends) < 2 else ends[:-1]
        yield from pairwise(done + end for end in (0, *ends))
        done += ends[-1]


def _is_boundary(text: str, start: int, cut: int, language: Language) -> bool:
    before, after = text[max(start, cut - _CONTEXT) : cut], text[cut : cut + _CONTEXT]
    if not any(map(str.isalnum, after)) or not any(map(str.isalnum, before)):
        return False
    if label_length(before) >= len(ended := before.rstrip()):
        return False
    word = _WORD_AND_STOP.search(ended, max(ended.rfind(" ") - 1, 0))
    # One letter of a script without capitals is a title or an initial, as in د. محمد. After a
    # number it is an era or a unit, which may well end a sentence.
    is_initial = word and not word[1] and len(language.clean(word[2])) == 1
    if word and is_initial and _is_caseless(word[2][0]) and not language.writing.unspaced:
        return False
    if before[-1].isspace() or after[0].isspace() or not before[-1].isascii():
        return True
    # Arabic is often typed with no space after a full stop. Elsewhere such a stop is within a word.
    head, tail = before.rpartition(" ")[2], after.partition(" ")[0]
    in_literal = any(span.start < len(head) < span.end for span in find_literals(head + tail))
    is_abbreviation = not after[1:2].isalpha() or (word is not None and len(word[2]) == 1)
    return _is_caseless(after[0]) and not in_literal and not is_abbreviation


def _is_caseless(letter: str) -> bool:
    return letter.isalpha() and letter.lower() == letter.upper()
