"""An analysis as CoNLL-U."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.result import UPOS, Analysis, NameClass
from bitext.errors import UserError
from bitext.languages.spelling import limit_marks
from bitext.segmenter import Kind
from bitext.segmenter.segments import IS_PROCLITIC
from bitext.text.code_points import LINE_FEED, decode
from bitext.text.lines import Line, read_lines
from bitext.text.word_array import WordArray

_BLOCK = 2000  # lines
_UNUSED = "\t_\t_\t_\t_\t_\t"
_TAGS = np.array([f"\t{tag}{_UNUSED}" for tag in UPOS], object)
_NAMES = np.array(
    ["", *(f"NameClass={name.name.lower()}|" for name in list(NameClass)[1:])], object
)
_SPACING = np.array(["", "SpaceAfter=No|"], object)
# CoNLL-U forbids a sentence of comments alone. An empty node is a row that is no word.
_EMPTY_SENTENCE = "0.1" + "\t_" * 9 + "\n"
_SPACE = re.compile(r"\s")
_SPACES = re.compile(r"\s\s+")
_OTHER_LINE_ENDS = re.compile("[\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def format_conllu(lines: Iterable[Line], analysis: Analysis) -> Iterator[str]:
    """Yield a CoNLL-U sentence for each of the lines that were analysed.

    Clitics are the words of a multiword token, and the article stays on its word. An empty line
    gives an empty node alone, and a token that spells nothing gives an X, so that positions hold.
    The text is put in NFC, as CoNLL-U requires, while `TokenRange` counts the line as it was given.

    Args:
        lines: The lines, or their lists of tokens.
        analysis: What `analyze` made of them.
    """
    texts = list(read_lines(lines))
    if len(texts) != len(analysis):
        raise UserError(f"there are {len(texts):,} lines, but {len(analysis):,} were analysed")
    forms, lemmas = (
        np.array([*analysis.forms, "_"], object),
        np.array([*analysis.lemmas, "_"], object),
    )
    for first in range(0, len(texts), _BLOCK):
        block = _Block(texts[first : first + _BLOCK], analysis, first)
        written = block.word_lines(forms, lemmas)
        for line, (start, end) in enumerate(pairwise(block.word_bounds.tolist()), first):
            text = _OTHER_LINE_ENDS.sub(" ", texts[line]).strip()
            words = "".join(written[start:end]) or _EMPTY_SENTENCE
            sentence = f"# sent_id = {line + 1}\n# text = {text}\n{words}\n"
            if not unicodedata.is_normalized("NFC", sentence):
                sentence = unicodedata.normalize("NFC", limit_marks(sentence))
            yield sentence


class _Block:
    """Some lines laid out as words and pieces. Places count characters of the lines joined.

    A piece is written as one token: a single word, or a multiword token.
    """

    def __init__(self, lines: Sequence[str], analysis: Analysis, first: int) -> None:
        self._analysis, self._lines = analysis, slice(first, first + len(lines) + 1)
        array = WordArray.of(lines)
        codes, self._line_start = array.codes, array.bounds
        self._text = decode(codes)
        is_space = (codes == ord(" ")) | (codes == ord("\t")) | (codes == LINE_FEED)
        token_start, token_end = np.diff(is_space, prepend=True).nonzero()[0].reshape(-1, 2).T

        bounds = analysis.bounds[self._lines]
        self._rows = slice(bounds[0], bounds[-1])
        line_token = token_start.searchsorted(self._line_start)
        token = line_token[:-1].repeat(np.diff(bounds)) + analysis.token[self._rows]
        silent = (np.bincount(token, minlength=len(token_start)) == 0).nonzero()[0]
        self._gaps = token.searchsorted(silent)
        token = np.insert(token, self._gaps, silent)
        kind = self._column(analysis.kind, Kind.WORD)
        start = token_start[token] + self._column(analysis.start, 0)
        end = token_start[token] + self._column(analysis.end, (token_end - token_start)[silent])

        goes_on = np.diff(token, append=-1) == 0
        next_kind, next_start = np.roll(kind, -1), np.roll(start, -1)
        leans = IS_PROCLITIC[kind] & (next_kind != Kind.PUNCTUATION) & (end == next_start)
        # The letters of a ligature can't be parted, so a row of no width holds on to the next.
        joined = goes_on & (leans | (next_kind == Kind.PRONOUN) | (start == end))
        merged = joined & (kind == Kind.ARTICLE)
        words = self._words = (~merged).nonzero()[0]
        self._has_article = np.roll(merged, 1)[words]
        self._start, self._end = start[words - self._has_article], end[words]
        self.word_bounds = token[words].searchsorted(line_token)
        self._line = np.arange(len(lines)).repeat(np.diff(self.word_bounds))

        # White space that does not part tokens, such as a no-break space, stays in a piece's text.
        self._closes, self._goes_on = ~joined[words], goes_on[words]
        self._text_start = np.where(
            np.roll(self._goes_on, 1), self._start, token_start[token[words]]
        )
        self._text_end = np.where(goes_on, next_start, token_end[token])[words]

    def word_lines(self, forms: NDArray[Any], lemmas: NDArray[Any]) -> list[str]:
        """The line of each word, after that of the multiword token that it opens."""
        analysis, words, text = self._analysis, self._words, self._text
        number = np.arange(len(words)) - self.word_bounds[self._line] + 1
        start, end = (place - self._line_start[self._line] for place in (self._start, self._end))
        first, last = np.roll(self._closes, 1).nonzero()[0], self._closes.nonzero()[0]
        spans = _rows_of(self._text_start[first], self._text_end[last])
        pieces = np.array([text[a:b] for a, b in spans], object)
        spacing, single = _SPACING[self._goes_on[last] * 1], first == last
        if _SPACE.search("".join(pieces)):
            for at in np.flatnonzero([_SPACE.search(piece) is not None for piece in pieces]):
                pieces[at], spacing[at] = _without_spaces(
                    pieces[at], self._goes_on[last[at]], single[at]
                )

        form_ids, definite = self._column(analysis.form_ids, -1), self._has_article
        form = forms[form_ids[words]]
        form[definite] = forms[form_ids[words[definite] - 1]] + form[definite]
        form[first[single]] = pieces[single]
        notes = self._compound_notes(number) + _NAMES[self._column(analysis.name_class, 0)[words]]
        notes[first[single]] += spacing[single]
        lemma = lemmas[self._column(analysis.lemma_ids, -1)[words]]
        tag = _TAGS[self._column(analysis.tags, UPOS.index("X"))[words]]
        written = [
            f"{n}\t{word}\t{base}{upos}{misc}TokenRange={a}:{b}\n"
            for n, word, base, upos, misc, a, b in _rows_of(
                number, form, lemma, tag, notes, start, end
            )
        ]
        ranges = first, number[first], number[last], pieces, spacing, start[first], end[last]
        for at, n, m, piece, misc, a, b in _rows_of(*(column[~single] for column in ranges)):
            written[at] = f"{n}-{m}\t{piece}\t_\t_{_UNUSED}{misc}TokenRange={a}:{b}\n{written[at]}"
        return written

    def _column(self, values: NDArray[Any], for_silent: Any) -> NDArray[Any]:
        """These lines' part of a column, with a row added for each token that has none."""
        return np.insert(values[self._rows], self._gaps, for_silent)

    def _compound_notes(self, number: NDArray[np.int64]) -> NDArray[Any]:
        """For each word that heads compounds, their kinds and their ranges of word numbers."""
        compounds = self._analysis.compounds
        span = slice(*compounds.bounds[self._lines][[0, -1]])

        def word_of(rows: NDArray[np.int32]) -> NDArray[np.int64]:
            rows = rows - self._rows.start
            return self._words.searchsorted(rows + self._gaps.searchsorted(rows, "right"))

        first, last = (
            number[word_of(compounds.first[span])],
            number[word_of(compounds.end[span] - 1)],
        )
        notes = np.full(len(number), "", object)
        for head, kind, a, b in _rows_of(
            word_of(compounds.head[span]), compounds.kind[span], first, last
        ):
            before = f"{notes[head][:-1]}," if notes[head] else "Compound="
            notes[head] = f"{before}{compounds.kinds[kind]}:{a}-{b}|"
        return notes


def _without_spaces(piece: str, goes_on: bool, is_one_word: bool) -> tuple[str, str]:
    """A piece's form, and the notes that keep white space such as U+00A0 from around it."""
    if not (form := piece.strip()):
        return "_", ""
    before, _, after = piece.partition(form)
    notes = f"SpacesBefore={_escaped(before)}|" * bool(before)
    if after:
        notes += "SpacesAfter=" + _escaped(after) + ("|" if goes_on else "\\s|")
    elif goes_on:
        notes += "SpaceAfter=No|"
    # A word may hold single spaces, and a multiword token none.
    if is_one_word:
        return _SPACE.sub("\u00a0", _SPACES.sub(" ", form)), notes
    return _SPACE.sub("", form), notes


def _escaped(spaces: str) -> str:
    return "".join(f"\\u{ord(space):04X}" for space in spaces)


def _rows_of(*columns: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)
