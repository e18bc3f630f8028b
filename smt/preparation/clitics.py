"""Arabic clitics as tokens of their own: وللكتاب is و+ ل+ الكتاب, and كتابهم is كتاب +هم."""

import re
from collections.abc import Sequence
from itertools import pairwise

from bitext.arabic import has_arabic
from bitext.segmenter import Kind, segment_tokens
from bitext.segmenter.clitics import load_clitics
from smt.preparation.knowledge import KNOWLEDGE
from smt.preparation.segmentation import group_pieces

_MARK = "+"
_FALSE_ARTICLE = re.compile(KNOWLEDGE["false_article"])
_PROCLITICS = {Kind.CONJUNCTION, Kind.PREPOSITION, Kind.FUTURE}


class CliticSegmentation:
    """The article stays on its noun, as in the Penn Arabic Treebank."""

    def __init__(self) -> None:
        self._clitics = load_clitics()
        self._article: str = self._clitics.rules["article"]
        self._proclitics = {f + _MARK for prefix in self._clitics.prefixes for f in prefix.forms}
        self._pronouns = {_MARK + f for suffix in self._clitics.suffixes for f in suffix.forms}

    def split(self, words: Sequence[str]) -> list[list[str]]:
        """A word stays whole unless joining its pieces would spell it exactly."""
        segments = segment_tokens(words)
        forms, kinds = (
            [segments.forms[f] for f in segments.form_ids.tolist()],
            segments.kind.tolist(),
        )
        pieces = []
        for first, end in pairwise(segments.bounds.tolist()):
            stem_end = end - (end - first > 1 and kinds[end - 1] == Kind.PRONOUN)
            stem = first
            while stem < stem_end - 1 and kinds[stem] in _PROCLITICS:
                stem += 1
            pieces.append(
                [
                    *(form + _MARK for form in forms[first:stem]),
                    "".join(forms[stem:stem_end]),
                    *(_MARK + form for form in forms[stem_end:end]),
                ]
            )
        cut = [number for number, parts in enumerate(pieces) if len(parts) > 1]
        rejoined = dict(zip(cut, self.join([pieces[number] for number in cut]), strict=True))
        return [pieces[n] if rejoined.get(n) == [word] else [word] for n, word in enumerate(words)]

    def join(self, sentences: Sequence[list[str]]) -> list[list[str]]:
        definite = self._definite({piece for pieces in sentences for piece in pieces})
        return [
            [word for group in group_pieces(pieces, self) for word in self._attach(group, definite)]
            for pieces in sentences
        ]

    def binds(self, piece: str) -> tuple[bool, bool]:
        return piece in self._pronouns, piece in self._proclitics

    def bare(self, piece: str) -> str:
        return piece.strip(_MARK) if any(self.binds(piece)) else piece

    def _definite(self, pieces: set[str]) -> set[str]:
        """Those whose ال is the article, which loses a letter after ل: الكتاب, but not التزام."""
        candidates = [p for p in pieces if p.startswith(self._article) and p != self._article]
        segments = segment_tokens(candidates)
        firsts = segments.kind[segments.bounds[:-1]].tolist()
        return {word for word, kind in zip(candidates, firsts, strict=True) if kind == Kind.ARTICLE}

    def _attach(self, group: list[str], definite: set[str]) -> list[str]:
        """One word, or more if a clitic has landed beside something that cannot carry it."""
        if len(group) == 1:
            return [self.bare(group[0])]
        proclitics = [piece[:-1] for piece in group if piece in self._proclitics]
        pronoun = "".join(piece[1:] for piece in group if piece in self._pronouns)
        stem = "".join(piece for piece in group if not any(self.binds(piece)))
        if stem and not stem[0].isalnum():
            return [word for word in ("".join(proclitics), stem, pronoun) if word]
        if pronoun and stem and not has_arabic(stem[-1]):
            return [self._clitics.attach(proclitics, stem), pronoun]
        if stem in definite:
            proclitics, stem = [*proclitics, self._article], stem.removeprefix(self._article)
        elif _FALSE_ARTICLE.match(stem):
            return ["".join(proclitics) + self._clitics.attach([], stem, pronoun)]
        return [self._clitics.attach(proclitics, stem, pronoun)]
