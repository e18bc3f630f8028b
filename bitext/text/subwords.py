"""Whole words from the pieces that SentencePiece, BPE and WordPiece cut them into.

SentencePiece opens each word with U+2581. BPE ends each piece but a word's last with `@@`, and
WordPiece starts each but the first with `##`.
"""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext.text.code_points import decode
from bitext.text.vocabulary import TokenizedText, bounds_of, lengths_of
from bitext.text.word_array import WordArray

_OPENS = "\u2581"
_JOINT = re.compile(r"(?<=[^ ])@@(?: (?:##(?=\w))?|$)|(?:^| )##(?=\w)")
_MARKED = re.compile(rf"\n{_OPENS}|@@\n|\n##\w")


@dataclass(frozen=True)
class Subwords:
    """Where the pieces and the words lie among the text's characters, less marks and spaces."""

    words: TokenizedText
    word_starts: NDArray[np.int64]
    piece_starts: NDArray[np.int64]
    first_piece: NDArray[np.int64]  # Of each line.

    @classmethod
    def of(cls, pieces: TokenizedText) -> "Subwords | None":
        """Join the pieces, or return None if there are none. Each line may use either mark."""
        if not _has_marks(pieces.type_array):
            return None
        lines = [join_pieces(" ".join(pieces.tokens(line))) for line in range(len(pieces))]
        words = TokenizedText.from_lines(lines)
        whole = np.array([len(piece) for piece in pieces.types])
        opened = np.array([piece.startswith(_OPENS) for piece in pieces.types])[pieces.ids]
        less_opening = whole - [piece.count(_OPENS) for piece in pieces.types]
        less_joints = np.array([len(_JOINT.sub("", piece)) for piece in pieces.types])
        sizes = lengths_of(pieces.bounds)
        is_opened = opened.take(pieces.bounds[:-1], mode="clip").repeat(sizes)
        lengths = np.where(is_opened, less_opening[pieces.ids], less_joints[pieces.ids])
        word_lengths = np.array([len(word) for word in words.types], np.int64)[words.ids]
        return cls(words, bounds_of(word_lengths), bounds_of(lengths), pieces.bounds)

    def pieces_of(
        self,
        line: NDArray[np.integer],
        word: NDArray[np.integer],
        start: NDArray[np.integer],
        end: NDArray[np.integer],
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The first piece that holds characters `start:end` of each word, and how many do.

        Words and pieces are counted within their line. A mark that stands alone goes with the
        piece after it.
        """
        offset, starts = self.word_starts[self.words.bounds[line] + word], self.piece_starts
        first = np.minimum(
            starts.searchsorted(offset + start), starts.searchsorted(offset + start, "right") - 1
        )
        first = np.maximum(first, self.first_piece[line])
        return first - self.first_piece[line], starts.searchsorted(offset + end) - first


def _has_marks(pieces: WordArray) -> bool:
    codes = pieces.codes
    places = ((codes == ord(_OPENS)) | (codes == ord("@")) | (codes == ord("#"))).nonzero()[0]
    if not len(places):
        return False
    return _MARKED.search("\n" + decode(pieces.take(pieces.owners(places)).codes)) is not None


def join_pieces(line: str) -> str:
    """A line with its pieces joined into words."""
    if line.lstrip(" ").startswith(_OPENS):
        return line.replace(" ", "").replace(_OPENS, " ")
    return _JOINT.sub("", line) if "@@" in line or "##" in line else line
