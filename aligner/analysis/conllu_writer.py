"""An analysis as CoNLL-U."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.result import UPOS, Analysis, NameClass
from bitext.errors import UserError
from bitext.formats.string_columns import StringColumn, join_columns
from bitext.languages.spelling import limit_marks
from bitext.runtime.workers import map_shards
from bitext.segmenter import Kind
from bitext.segmenter.segments import IS_PROCLITIC
from bitext.text.code_points import LINE_FEED, CharacterTable
from bitext.text.lines import Line, read_lines
from bitext.text.vocabulary import bounds_of
from bitext.text.word_array import WordArray

_LINES_IN_A_BLOCK = 2_000
_UNUSED = "\t_\t_\t_\t_\t_\t"
_TAGS = [f"\t{tag}{_UNUSED}" for tag in UPOS]
_NAMES = ["", *(f"NameClass={name.name.lower()}|" for name in list(NameClass)[1:])]
# CoNLL-U forbids a sentence of comments alone. An empty node is a row that is no word.
_EMPTY_SENTENCE = "0.1" + "\t_" * 9 + "\n"
_SPACE = re.compile(r"\s")
_SPACES = re.compile(r"\s\s+")
_IS_SPACE = CharacterTable(str.isspace)
_ENDS_A_LINE = CharacterTable("\r\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029".__contains__)
# Text is in NFC unless it has a mark, part of a Korean syllable, or a character that NFC replaces.
_MAY_BREAK_NFC = CharacterTable(
    lambda character: (
        unicodedata.category(character)[0] == "M"
        or "\u1160" <= character <= "\u11ff"
        or not unicodedata.is_normalized("NFC", character)
    )
)


def format_conllu(lines: Iterable[Line], analysis: Analysis) -> Iterator[str]:
    """Yield a CoNLL-U sentence for each of the lines that were analysed.

    Clitics are the words of a multiword token, and the article stays on its word. An empty line
    gives an empty node alone, and a token that spells nothing gives an X, so that positions hold.
    The text is put in NFC, as CoNLL-U requires, while `TokenRange` counts the line as it was given.

    Args:
        lines: The lines, or their lists of tokens.
        analysis: What `analyze` made of them.
    """
    for block in conllu_blocks(list(read_lines(lines)), analysis, threads=1):
        yield from block.strings()


def conllu_blocks(
    lines: Sequence[str], analysis: Analysis, threads: int | None
) -> Iterator[StringColumn]:
    """Yield the sentences of `format_conllu`, many at a time."""
    if len(lines) != len(analysis):
        raise UserError(f"there are {len(lines):,} lines, but {len(analysis):,} were analysed")
    forms, lemmas = _Spellings(analysis.form_array), _Spellings(analysis.lemma_array)

    def write(first: int) -> StringColumn:
        block = _Block(lines[first : first + _LINES_IN_A_BLOCK], analysis, first)
        return block.sentences(forms, lemmas)

    return map_shards(write, range(0, len(lines), _LINES_IN_A_BLOCK), threads)


class _Spellings:
    """The forms or the lemmas of an analysis. The last one is `_`, which stands for none."""

    def __init__(self, words: WordArray) -> None:
        array = WordArray.joined([words, WordArray.of(["_"])])
        self.written, self.may_break_nfc = StringColumn.of(array), array.holds(_MAY_BREAK_NFC)


class _Block:
    """Some lines laid out as words and pieces. Places count characters of the lines joined.

    A piece is written as one token: a single word, or a multiword token.
    """

    def __init__(self, lines: Sequence[str], analysis: Analysis, first: int) -> None:
        self._analysis, self._lines = analysis, slice(first, first + len(lines) + 1)
        self._text = WordArray.of(lines)
        codes, self._line_start = self._text.codes, self._text.bounds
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
        self._word_bounds = token[words].searchsorted(line_token)
        self._line = np.arange(len(lines)).repeat(np.diff(self._word_bounds))

        # White space that does not part tokens, such as a no-break space, stays in a piece's text.
        self._closes, self._goes_on = ~joined[words], goes_on[words]
        self._text_start = np.where(
            np.roll(self._goes_on, 1), self._start, token_start[token[words]]
        )
        self._text_end = np.where(goes_on, next_start, token_end[token])[words]

    def sentences(self, forms: _Spellings, lemmas: _Spellings) -> StringColumn:
        """Write each line's comments and words, in NFC."""
        texts = WordArray.of(list(map(str.strip, self._text)))
        texts.codes[_ENDS_A_LINE[texts.codes] > 0] = ord(" ")
        form_ids = self._column(self._analysis.form_ids, -1)
        lemma_ids = self._column(self._analysis.lemma_ids, -1)[self._words]
        articles = forms.written[form_ids[self._words - 1]].where(self._has_article)
        form_ids = form_ids[self._words]
        words = self._word_lines(articles, forms.written[form_ids], lemmas.written[lemma_ids])
        sentences = join_columns(
            "# sent_id = ",
            StringColumn.of_counts(np.arange(self._lines.start + 1, self._lines.stop)),
            "\n# text = ",
            StringColumn.of(texts),
            "\n",
            words.merged(self._word_bounds),
            StringColumn.either(np.diff(self._word_bounds) == 0, _EMPTY_SENTENCE, ""),
            "\n",
        )
        is_doubtful = texts.holds(_MAY_BREAK_NFC)
        is_doubtful[self._line[forms.may_break_nfc[form_ids] | lemmas.may_break_nfc[lemma_ids]]] = 1
        return _in_nfc(sentences, is_doubtful.nonzero()[0])

    def _word_lines(
        self, articles: StringColumn, forms: StringColumn, lemmas: StringColumn
    ) -> StringColumn:
        """Write the line of each word, after that of the multiword token that it opens."""
        analysis, words = self._analysis, self._words
        numbers = np.arange(len(words)) - self._word_bounds[self._line] + 1
        number, start, end = map(
            StringColumn.of_counts,
            (numbers, *(edge - self._line_start[self._line] for edge in (self._start, self._end))),
        )
        opens = np.roll(self._closes, 1)
        first, last, piece = opens.nonzero()[0], self._closes.nonzero()[0], opens.cumsum() - 1
        pieces, spacing = self._pieces(first, last)
        multiple = (first < last).nonzero()[0]
        first, last, is_single = first[multiple], last[multiple], opens & self._closes
        ranges = join_columns(
            *(number[first], "-", number[last], "\t", pieces[multiple], f"\t_\t_{_UNUSED}"),
            *(spacing[multiple], "TokenRange=", start[first], ":", end[last], "\n"),
        )
        return join_columns(
            ranges.merged(bounds_of(opens & ~is_single)),
            *(number, "\t", pieces[piece].where(is_single)),
            *(articles.where(~is_single), forms.where(~is_single), "\t", lemmas),
            StringColumn.of(_TAGS)[self._column(analysis.tags, UPOS.index("X"))[words]],
            self._compound_notes(number),
            StringColumn.of(_NAMES)[self._column(analysis.name_class, 0)[words]],
            *(spacing[piece].where(is_single), "TokenRange=", start, ":", end, "\n"),
        )

    def _pieces(
        self, first: NDArray[np.intp], last: NDArray[np.intp]
    ) -> tuple[StringColumn, StringColumn]:
        """Give the form, and the notes on spacing, of the pieces of the words `first` to `last`."""
        codes, start, end = self._text.codes, self._text_start[first], self._text_end[last]
        pieces, goes_on = StringColumn.of_spans(codes, start, end), self._goes_on[last]
        spaces = bounds_of(_IS_SPACE[codes] > 0)
        spaced = (spaces[start] < spaces[end]).nonzero()[0]
        mended = list(
            map(_without_spaces, pieces[spaced].strings(), goes_on[spaced], (first == last)[spaced])
        )
        spacing = StringColumn.either(goes_on, "SpaceAfter=No|", "")
        return (
            pieces.replaced(spaced, [form for form, _ in mended]),
            spacing.replaced(spaced, [notes for _, notes in mended]),
        )

    def _column(self, values: NDArray[Any], for_silent: Any) -> NDArray[Any]:
        """These lines' part of a column, with a row added for each token that has none."""
        return np.insert(values[self._rows], self._gaps, for_silent)

    def _compound_notes(self, number: StringColumn) -> StringColumn:
        """For each word, write the kinds and the ranges of the compounds that it heads."""
        compounds = self._analysis.compounds
        which = np.arange(*compounds.bounds[self._lines][[0, -1]])

        def word_of(rows: NDArray[np.int32]) -> NDArray[np.int64]:
            rows = rows - self._rows.start
            return self._words.searchsorted(rows + self._gaps.searchsorted(rows, "right"))

        which = which[word_of(compounds.head[which]).argsort(kind="stable")]
        head = word_of(compounds.head[which])
        notes = join_columns(
            StringColumn.either(np.diff(head, prepend=-1) != 0, "Compound=", ""),
            StringColumn.of(compounds.kinds)[compounds.kind[which]],
            *(":", number[word_of(compounds.first[which])]),
            *("-", number[word_of(compounds.end[which] - 1)]),
            StringColumn.either(np.diff(head, append=-1) != 0, "|", ","),
        )
        return notes.merged(bounds_of(np.bincount(head, minlength=len(self._words))))


def _in_nfc(sentences: StringColumn, doubtful: NDArray[np.intp]) -> StringColumn:
    changed = {
        row: unicodedata.normalize("NFC", limit_marks(sentence))
        for row, sentence in zip(doubtful.tolist(), sentences[doubtful].strings(), strict=True)
        if not unicodedata.is_normalized("NFC", sentence)
    }
    if not changed:
        return sentences
    return join_columns(sentences.replaced(np.array(list(changed)), list(changed.values())))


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
