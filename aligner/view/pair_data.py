"""Pairs as the JSON that the page's scripts read."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.view.direction import LEFT_TO_RIGHT, RIGHT_TO_LEFT, directions_of
from aligner.view.picture import Cell, LinkedText, Picture, PicturedSentence, printable
from bitext.formats.string_columns import StringColumn, join_columns
from bitext.links import LINES_IN_A_BLOCK, Links
from bitext.text.code_points import CharacterTable
from bitext.text.vocabulary import TokenizedText, lengths_of, run_sums

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)
_NEEDS_ESCAPING = CharacterTable(lambda c: c != "\n" and script_json(printable(c)) != f'"{c}"')
_IS_LEFT_TO_RIGHT = CharacterTable(lambda character: LEFT_TO_RIGHT in directions_of(character))
_IS_RIGHT_TO_LEFT = CharacterTable(lambda character: RIGHT_TO_LEFT in directions_of(character))


def script_json(value: object) -> str:
    """Write JSON that cannot end the script element that holds it."""
    return _ENCODER.encode(value).replace("<", "\\u003c").encode("utf-8", "replace").decode()


def written_links(links: Mapping[Cell, bool]) -> str:
    """Write links as a line of gold, given whether each is sure."""
    return " ".join([f"{i}{'-' if sure else '?'}{j}" for (i, j), sure in links.items()])


def pair_json(picture: Picture) -> str:
    """Write all that the page shows of one pair."""
    pair: dict[str, Any] = {
        "line": picture.line,
        "score": round(picture.score, 3),
        "sides": [_side(picture.source), _side(picture.target)],
        "links": [
            [*cell, round(evidence.probability, 2), evidence.reason] if evidence else cell
            for cell, evidence in picture.links.items()
        ],
    }
    if picture.only_possible:
        pair["possible"] = sorted(picture.only_possible)
    if (compared := picture.compared) is not None:
        pair["reference"] = written_links(compared)
    return script_json(pair)


def _side(sentence: PicturedSentence) -> dict[str, Any]:
    marked = {
        "names": sentence.names,
        "compounds": sentence.compounds,
        "rtl": sentence.right_to_left,
        "runs": sentence.opposite_runs,
    }
    return {"tokens": sentence.printable, **{key: value for key, value in marked.items() if value}}


def pairs_json(linked: LinkedText) -> Iterator[str]:
    """Yield `pair_json` for each chosen pair. Those with only words and links need no `Picture`."""
    file, size = linked.file, len(linked.file.possible)
    source, target = map(_Side, linked.texts)
    is_plain = ~(source.is_mixed | target.is_mixed)
    is_plain &= lengths_of(file.possible.bounds) == lengths_of(file.sure.bounds)
    if linked.reference:
        is_plain &= ~linked.reference.covers(size)
    for first in range(0, size, LINES_IN_A_BLOCK):
        end = min(first + LINES_IN_A_BLOCK, size)
        rows = linked.rows[slice(*linked.rows.searchsorted([first, end]))]
        if not len(rows):
            continue
        links = file.possible.part(first, end)
        scores, score_ids = np.unique(linked.scores[first:end], return_inverse=True)
        pairs = join_columns(
            *('{"line":', StringColumn.of_counts(np.arange(first, end) + 1), ',"score":'),
            StringColumn.of([str(round(score, 3)) for score in scores.tolist()])[score_ids],
            *(',"sides":[', source.written(first, end), ",", target.written(first, end)),
            *('],"links":[', _listed(links), "]}"),
        )
        for row, pair in zip(rows.tolist(), pairs[rows - first].strings(), strict=True):
            yield pair if is_plain[row] else pair_json(linked.picture(row))


class _Side:
    """One side of a text. A line that `is_mixed` has letters of both directions."""

    def __init__(self, text: TokenizedText) -> None:
        self._text, types = text, text.type_array
        escaped = types.owners(_NEEDS_ESCAPING[types.codes].nonzero()[0])
        self._tokens = StringColumn.of(types).replaced(
            escaped, [script_json(printable(token))[1:-1] for token in types.take(escaped)]
        )
        self._right_to_left = self._lines_with(_IS_RIGHT_TO_LEFT)
        self.is_mixed = self._right_to_left & self._lines_with(_IS_LEFT_TO_RIGHT)

    def written(self, first: int, end: int) -> StringColumn:
        """Write the lines `first:end` as `_side` does, unless they are mixed."""
        bounds = self._text.bounds[first : end + 1]
        tokens = self._tokens[self._text.ids[bounds[0] : bounds[-1]]]
        return join_columns(
            *('{"tokens":[', _with_commas(bounds - bounds[0], '"', tokens, '"')),
            StringColumn.either(self._right_to_left[first:end], '],"rtl":true}', "]}"),
        )

    def _lines_with(self, letters: CharacterTable) -> NDArray[np.bool_]:
        has_any = self._text.type_array.holds(letters)
        return run_sums(has_any[self._text.ids], self._text.bounds) > 0


def _listed(links: Links) -> StringColumn:
    source, target = map(StringColumn.of_counts, (links.source, links.target))
    return _with_commas(links.bounds, "[", source, ",", target, "]")


def _with_commas(bounds: NDArray[np.int64], *parts: StringColumn | str) -> StringColumn:
    """Make a row of the items `bounds[n]:bounds[n + 1]`, each of which consists of `parts`."""
    is_first = np.zeros(bounds[-1] + 1, bool)
    is_first[bounds] = True
    return join_columns(StringColumn.either(is_first[:-1], "", ","), *parts).merged(bounds)
