"""Cutting a name into the stretches that a list knows, the words left to a model, and the rest."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fsa_translit.automaton.rules import Script
from fsa_translit.names.constructs import ends_in_ta_marbuta, opens_construct, usual_head
from fsa_translit.names.known_names import KnownName, KnownNames, Use, key_of, without_repeats
from fsa_translit.names.particles import NameWord
from fsa_translit.names.writing import Writing

LATIN_PUNCTUATION = str.maketrans("،؛؟", ",;?")
_LONGEST_ENTRY = 16
"""An entry of more parts than this, words and gaps together, is found only as a whole name."""


class ModelledWord(NamedTuple):
    """A word that the model spells."""

    unit: NameWord
    is_capitalised: bool
    in_construct: bool


class KnownStretch(NamedTuple):
    """Words that a list has. `otherwise` is how they are spelled without that entry."""

    entries: list[KnownName]
    otherwise: list["Piece"]


Piece = ModelledWord | KnownStretch | str


def pieces_of(
    parts: list[NameWord | str],
    script: Script,
    writing: Writing,
    lists: Sequence[KnownNames],
    top: int,
) -> list[Piece]:
    """Lay a name out. Most are one word that no list has, which needs no search for stretches."""
    if len(parts) == 1 and isinstance(word := parts[0], NameWord) and not word.variants:
        key = key_of(word)
        if not any(known.find(key, script, True) for known in lists):
            return [ModelledWord(word, True, False)]
    return NameLayout(parts, script, writing, lists, top).pieces()


class NameLayout:
    """The pieces of one name. Each list is asked only about what those before it leave."""

    def __init__(
        self,
        parts: list[NameWord | str],
        script: Script,
        writing: Writing,
        lists: Sequence[KnownNames],
        top: int,
    ) -> None:
        self._parts, self._script, self._writing = parts, script, writing
        self._lists, self._top = lists, top
        self._keys = list(map(key_of, parts)) if lists else []

    def pieces(self) -> list[Piece]:
        return self._pieces(0, len(self._parts), 0, len(self._parts))

    def whole_entries(self) -> list[KnownName]:
        """What the first list has for the whole name."""
        return self._entries(self._lists[0], 0, len(self._parts))

    def _pieces(self, start: int, stop: int, rank: int, longest: int) -> list[Piece]:
        """The parts from `start` to `stop`, by the lists from `rank` on.

        The first of those lists is asked for no stretch of more than `longest` parts.
        """
        if rank == len(self._lists):
            return [self._unlisted(place) for place in range(start, stop)]
        pieces: list[Piece] = []
        known, place, done = self._lists[rank], start, start
        while place < stop:
            end, entries = self._longest_entry(known, place, min(stop, place + longest))
            if end == place:
                place += 1
                continue
            if done < place:
                pieces += self._pieces(done, place, rank + 1, place - done)
            if not entries:  # The list has the stem, which later lists must not overrule.
                pieces.append(self._unlisted(place))
            elif len(entries) >= self._top:
                pieces.append(KnownStretch(entries, []))
            elif known.is_verbatim or end - place == 1:
                pieces.append(
                    KnownStretch(entries, self._pieces(place, end, rank + 1, end - place))
                )
            else:
                pieces.append(
                    KnownStretch(entries, self._pieces(place, end, rank, end - place - 1))
                )
            place = done = end
        return pieces + self._pieces(done, stop, rank + 1, stop - done) if done < stop else pieces

    def _longest_entry(
        self, known: KnownNames, start: int, stop: int
    ) -> tuple[int, list[KnownName]]:
        """The end of the longest stretch from `start` that the list has, and its entries."""
        for end in self._ends(start, stop):
            if entries := self._entries(known, start, end):
                return end, entries
        first = self._parts[start]
        if known.is_verbatim and isinstance(first, NameWord) and first.variants and start < stop:
            return start + bool(known.find(key_of(first.stem), self._script, False)), []
        return start, []

    def _entries(self, known: KnownNames, start: int, end: int) -> list[KnownName]:
        is_whole = self._is_edge(start - 1) and self._is_edge(end)
        entries = known.find(
            "".join(self._keys[start:end]), self._script, is_whole, end - start == 1
        )
        return self._fitted(entries, start, end) if entries and not known.is_verbatim else entries

    def _ends(self, start: int, stop: int) -> Iterator[int]:
        """A stretch is a whole name, such as 3M, or else it runs from a word to a word."""
        parts = self._parts
        is_all = stop - start == len(parts)
        if is_all:
            yield stop
        if isinstance(parts[start], NameWord):
            last = min(stop - is_all, start + _LONGEST_ENTRY)
            yield from (
                end for end in range(last, start, -1) if isinstance(parts[end - 1], NameWord)
            )

    def _is_edge(self, place: int) -> bool:
        """Whether a name can end here. A comma or a bracket parts names, and a space does not."""
        if not 0 <= place < len(self._parts):
            return True
        part = self._parts[place]
        return isinstance(part, str) and bool(key_of(part))

    def _fitted(self, entries: list[KnownName], start: int, end: int) -> list[KnownName]:
        """The gazetteer's entries that suit the name's vowel marks and grammar."""
        if self._script == "latin":
            return entries
        if self._in_construct(end - 1):
            return []
        stems = [p.stem for p in self._parts[start:end] if isinstance(p, NameWord)]
        marked = [stem for stem in stems if stem and not stem.isalpha()]
        if marked:
            obeys = self._writing.obeys_marks
            entries = [
                entry
                for entry in entries
                if entry.use is Use.EXONYM or all(obeys(stem, entry.text) for stem in marked)
            ]
        if self._is_edge(start - 1):
            return without_repeats(
                KnownName(capital(text), weight, use) for text, weight, use in entries
            )
        return entries

    def _unlisted(self, place: int) -> Piece:
        part = self._parts[place]
        if isinstance(part, str):
            return part.translate(LATIN_PUNCTUATION) if self._script == "arabic" else part
        in_construct = self._in_construct(place)
        # A particle is in lower case inside a name, and so is the rest of an endless word.
        follows_gap = isinstance(self._parts[place - 1], str) and not part.variants
        sounds_t = in_construct and ends_in_ta_marbuta(part.text)
        word = ModelledWord(part, follows_gap or self._is_edge(place - 1), sounds_t)
        if in_construct and (head := usual_head(part.text)):
            return KnownStretch([KnownName(head, 1, Use.PART)], [word] * (self._top > 1))
        return word

    def _in_construct(self, place: int) -> bool:
        match self._parts[place : place + 3]:
            case [NameWord(word, _, ()), " ", NameWord(following)]:
                return opens_construct(word, following)
        return False


def capital(text: str) -> str:
    return text[:1].title() + text[1:]
