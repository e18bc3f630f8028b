"""Arabic clitics as tokens of their own: وللكتاب is و+ ل+ الكتاب, and كتابهم is كتاب +هم."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bitext.languages import ARABIC, main_script
from bitext.segmenter import Kind, segment_tokens
from bitext.segmenter.clitics import load_clitics
from smt.translation.preparation.marking import END, NUMBER, START
from smt.translation.preparation.rules import TEXT_RULES
from smt.translation.preparation.segmentation import group_pieces

_MARK, _TATWEEL = "+", "\u0640"
_HOST = "0"  # It stands for the literal that a word leans on.
_FALSE_ARTICLE = re.compile(TEXT_RULES["false_article"])
_PROCLITICS = (Kind.CONJUNCTION, Kind.PREPOSITION, Kind.FUTURE)


class CliticSegmentation:
    """Cuts off all clitics but the article, as the Penn Arabic Treebank does."""

    def __init__(self, spaces_numbers: bool = False) -> None:
        self._clitics, self._spaces_numbers = load_clitics(), spaces_numbers
        self._article: str = self._clitics.rules["article"]
        self._proclitics = {f + _MARK for prefix in self._clitics.prefixes for f in prefix.forms}
        self._pronouns = {_MARK + f for suffix in self._clitics.suffixes for f in suffix.forms}
        self._bare = {piece: piece.strip(_MARK) for piece in self._proclitics | self._pronouns}

    def split(self, words: Sequence[str]) -> list[list[str]]:
        """A word stays whole unless joining its pieces would spell it exactly."""
        pieces = self._split(
            [word.removesuffix(END) + _HOST * word.endswith(END) for word in words]
        )
        for word, own in zip(words, pieces, strict=True):
            if word.endswith(END):
                own[-1:] = own[-1].removesuffix(_HOST).split()
        return pieces

    def _split(self, words: Sequence[str]) -> list[list[str]]:
        segments, pieces = segment_tokens(words), [[word] for word in words]
        forms = list(map(segments.forms.__getitem__, segments.form_ids.tolist()))
        firsts, ends = segments.bounds[:-1], segments.bounds[1:]
        stem_ends = ends - (
            (ends - firsts > 1) & (np.append(0, segments.kind)[ends] == Kind.PRONOUN)
        )
        others = np.flatnonzero(~np.isin(np.append(segments.kind, Kind.WORD), _PROCLITICS))
        stems = np.maximum(np.minimum(others[others.searchsorted(firsts)], stem_ends - 1), firsts)
        cut = np.flatnonzero((firsts < stems) | (stem_ends < ends))
        spans = zip(
            *(column[cut].tolist() for column in (firsts, stems, stem_ends, ends)), strict=True
        )
        parts = [(forms[a:b], "".join(forms[b:c]), "".join(forms[c:d])) for a, b, c, d in spans]
        definite = self._definite({stem for _, stem, _ in parts})
        for number, (proclitics, stem, pronoun) in zip(cut.tolist(), parts, strict=True):
            if self._attach(proclitics, stem, pronoun, definite) == pieces[number]:
                before, after = (
                    [form + _MARK for form in proclitics],
                    [_MARK + pronoun] * bool(pronoun),
                )
                if self._sort([*before, stem, *after]) == (proclitics, stem, pronoun):
                    pieces[number] = [*before, stem, *after]
        return pieces

    def join(self, sentences: Sequence[list[str]]) -> list[list[str]]:
        # Only a word that follows a proclitic or comes before a pronoun is spelled anew.
        hosts = {
            host
            for pieces in sentences
            for left, right in pairwise(pieces)
            for host in (right * (left in self._proclitics), left * (right in self._pronouns))
        }
        definite = self._definite(hosts)
        joined: list[list[str]] = [[] for _ in sentences]
        for words, pieces in zip(joined, sentences, strict=True):
            for group in group_pieces(pieces, self):
                if len(group) == 1 and not group[0].startswith(START):
                    words.append(self._bare.get(group[0], group[0]))
                    continue
                # The article is no token of its own, so it stands apart from a literal.
                at = len(words) - bool(words and words[-1].endswith(self._article))
                words += self._attach(*self._sort(group), definite) if group[1:] else group
                is_literal = at + 1 < len(words) and words[at + 1].startswith(START)
                if is_literal and words[at] in self._clitics.rules["alone"]:
                    words[at : at + 2] = self._lean(words[at], words[at + 1])
        return joined

    def binds(self, piece: str) -> tuple[bool, bool]:
        return piece in self._pronouns, piece in self._proclitics

    def bare(self, piece: str) -> str:
        return self._bare.get(piece, piece)

    def _lean(self, clitics: str, literal: str) -> list[str]:
        """Write clitics against a number, as in بـ2018, or apart from another literal: لـ %s."""
        clitics += _TATWEEL * (clitics not in self._clitics.rules["conjunctions"][:1])
        is_joined = literal.startswith(START + NUMBER) and not self._spaces_numbers
        return [clitics + literal] if is_joined else [clitics, literal]

    def _definite(self, pieces: set[str]) -> set[str]:
        """Return the pieces whose ال is the article, as in الكتاب but not in التزام."""
        candidates = [p for p in pieces if p.startswith(self._article) and p != self._article]
        if not candidates:
            return set()
        segments = segment_tokens(candidates)
        firsts = segments.kind[segments.bounds[:-1]].tolist()
        return {word for word, kind in zip(candidates, firsts, strict=True) if kind == Kind.ARTICLE}

    def _sort(self, group: list[str]) -> tuple[list[str], str, str]:
        """The proclitics, the stem and the pronoun among pieces that are bound together."""
        proclitics, stem, pronoun = [], "", ""
        for piece in group:
            if piece in self._proclitics:
                proclitics.append(piece[:-1])
            elif piece in self._pronouns:
                pronoun += piece[1:]
            else:
                stem += piece
        return proclitics, stem, pronoun

    def _attach(
        self, proclitics: list[str], stem: str, pronoun: str, definite: set[str]
    ) -> list[str]:
        """One word, or more if a clitic has landed beside something that cannot carry it."""
        if stem and not stem[0].isalnum():
            return [word for word in ("".join(proclitics), stem, pronoun) if word]
        if pronoun and stem and main_script(stem[-1]) != ARABIC.script:
            return [self._clitics.attach(proclitics, stem), pronoun]
        if stem in definite:
            proclitics, stem = [*proclitics, self._article], stem.removeprefix(self._article)
        elif _FALSE_ARTICLE.match(stem):
            return ["".join(proclitics) + self._clitics.attach([], stem, pronoun)]
        return [self._clitics.attach(proclitics, stem, pronoun)]
