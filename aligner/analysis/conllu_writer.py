"""An analysis as CoNLL-U."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from aligner.analysis.result import UPOS, Analysis, NameClass
from bitext.segmenter import Kind

_TOKEN = re.compile("[^ \t]+")
_PROCLITICS = {Kind.CONJUNCTION, Kind.PREPOSITION, Kind.FUTURE, Kind.ARTICLE}
_NAMES = ["", *(f"NameClass={name.name.lower()}|" for name in list(NameClass)[1:])]
_UNUSED = "\t_\t_\t_\t_\t_\t"


@dataclass(frozen=True, slots=True)
class _Piece:
    """Characters `start:end` of a token, which CoNLL-U takes as a word or a multiword token.

    Each of `words` is a form, the token's row that labels it (None if it has no rows), and the
    form's own start and end. `spacing` says what follows the piece, if not a space.
    """

    text: str
    start: int
    end: int
    words: list[tuple[str, int | None, int, int]]
    spacing: str


def format_conllu(lines: Sequence[str], analysis: Analysis) -> Iterator[str]:
    """Yield a CoNLL-U sentence for each of the lines that were analysed.

    Clitics are the words of a multiword token, and the article stays on its word. An empty line
    gives comments alone, and a token that spells nothing gives an X, so that positions hold.
    """
    layouts: dict[str, list[_Piece]] = {}
    for number, line in enumerate(lines):
        first, last = analysis.bounds[number : number + 2].tolist()
        tokens = list(_TOKEN.finditer(line))
        rows = analysis.token[first:last].searchsorted(np.arange(len(tokens) + 1)).tolist()
        pieces = []
        for token, (row, end) in zip(tokens, pairwise(rows), strict=True):
            if (layout := layouts.get(token[0])) is None:
                layout = _lay_out(token[0], analysis, slice(first + row, first + end))
                layouts[token[0]] = layout
            pieces += [(piece, token.start(), row) for piece in layout]
        body = "".join(_word_lines(pieces, analysis, number))
        yield f"# sent_id = {number + 1}\n# text = {line}\n{body}\n"


def _lay_out(token: str, analysis: Analysis, rows: slice) -> list[_Piece]:
    kinds, starts, ends = (a[rows].tolist() for a in (analysis.kind, analysis.start, analysis.end))
    forms = [analysis.forms[form] for form in analysis.form_ids[rows].tolist()]
    if not kinds:
        return [_Piece(token, 0, len(token), [(token, None, 0, len(token))], "")]
    # The letters of one ligature can't be parted, so a row of no width also holds on to the next.
    joined = [
        starts[row] == ends[row]
        or after == Kind.PRONOUN
        or (kind in _PROCLITICS and after != Kind.PUNCTUATION and ends[row] == starts[row + 1])
        for row, (kind, after) in enumerate(pairwise(kinds))
    ]
    edges = [0, *(row + 1 for row, join in enumerate(joined) if not join), len(kinds)]
    pieces = []
    for first, last in pairwise(edges):
        words: list[tuple[str, int | None, int, int]] = []
        for row in range(first, last):
            form, start = forms[row], starts[row]
            if row > first and kinds[row - 1] == Kind.ARTICLE:
                article, _, start, _ = words.pop()
                form = article + form
            words.append((form, row, start, ends[row]))
        start, end = starts[first], ends[last - 1]
        spacing = "SpaceAfter=No|" if last < len(kinds) else ""
        # White space that does not part tokens, such as a no-break space, stays in the text.
        stop = starts[last] if last < len(kinds) else len(token)
        pieces.append(_Piece(token[start if first else 0 : stop], start, end, words, spacing))
    return pieces


def _word_lines(
    pieces: list[tuple[_Piece, int, int]], analysis: Analysis, line: int
) -> Iterator[str]:
    """`pieces` come with their token's offset in the line, and its first row in the line."""
    rows = slice(*analysis.bounds[line : line + 2])
    lemmas, tags = analysis.lemma_ids[rows].tolist(), analysis.tags[rows].tolist()
    names, compounds = analysis.name_class[rows].tolist(), _compound_notes(pieces, analysis, line)
    number = 0
    for piece, offset, first_row in pieces:
        if multiword := len(piece.words) > 1:
            span = f"TokenRange={offset + piece.start}:{offset + piece.end}"
            numbers = f"{number + 1}-{number + len(piece.words)}"
            yield f"{numbers}\t{piece.text}\t_\t_{_UNUSED}{piece.spacing}{span}\n"
        for form, place, start, end in piece.words:
            number += 1
            text, spacing = (form, "") if multiword else (piece.text, piece.spacing)
            if place is None:
                labels = f"_\tX{_UNUSED}"
            else:
                row = first_row + place
                notes = compounds.get(row, "") + _NAMES[names[row]]
                labels = f"{analysis.lemmas[lemmas[row]]}\t{UPOS[tags[row]]}{_UNUSED}{notes}"
            yield f"{number}\t{text}\t{labels}{spacing}TokenRange={offset + start}:{offset + end}\n"


def _compound_notes(
    pieces: list[tuple[_Piece, int, int]], analysis: Analysis, line: int
) -> dict[int, str]:
    """For each row of the line that heads compounds, their kinds and ranges of word numbers."""
    compounds, base = analysis.compounds, int(analysis.bounds[line])
    span = slice(*compounds.bounds[line : line + 2])
    if span.start == span.stop:
        return {}
    places = [(row, word[1]) for piece, _, row in pieces for word in piece.words]
    number = {row + place: n for n, (row, place) in enumerate(places, 1) if place is not None}
    notes = defaultdict(list)
    arrays = compounds.first, compounds.end, compounds.head, compounds.kind
    for first, end, head, kind in zip(*(array[span].tolist() for array in arrays), strict=True):
        opening = number.get(first - base) or number[first - base + 1]  # past an article
        notes[head - base].append(f"{compounds.kinds[kind]}:{opening}-{number[end - 1 - base]}")
    return {row: f"Compound={','.join(found)}|" for row, found in notes.items()}
