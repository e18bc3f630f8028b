"""From the tokens of a segment to what the decoder must know of it."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from bitext.languages import ARABIC
from bitext.text.scanner import Kind
from smt.translation.decoder import Constraints, Forced, Guess, Order, Token, Zone
from smt.translation.preparation.classes import (
    CLASSES,
    DECIMAL,
    NAME,
    SERIAL,
    SYMBOL,
    examples_of,
    key_of,
)
from smt.translation.preparation.marking import START, payload_of
from smt.translation.preparation.rules import CONJUNCTION, TEXT_RULES
from smt.translation.preparation.units import ProtectedUnit, UnitRole
from smt.translation.translating.segments import Segment

NO_PARENT = -1

_BRACKETS = TEXT_RULES["brackets"]
_ITEM_LABEL = re.compile(TEXT_RULES["item_label"])
_JOINED_INITIALS = re.compile(TEXT_RULES["joined_initials"])
_FINAL_LETTER = re.compile(r"[A-HJ-Z]\.")  # "I" is more often the pronoun.
_TERMS = TEXT_RULES["terms"]
_ARTICLES = {_TERMS["definite"], *_TERMS["indefinite"]}
_DETERMINERS = {*_ARTICLES, *_TERMS["possessives"]}


@dataclass
class Tag:
    """Markup that goes around the translation of the tokens from `start` up to `end`.

    If there are none, it goes before the translation of the token at `start`.
    """

    opening: ProtectedUnit
    parent: int
    start: int
    end: int
    closing: str = ""


@dataclass
class SourceSentence:
    """A segment in the model's tokens."""

    segment: Segment
    line: int
    """Its number in the input, from 1."""
    tokens: list[Token]
    literals: dict[int, ProtectedUnit] = field(default_factory=dict)
    """What the token at each of these positions stands for."""
    tags: list[Tag] = field(default_factory=list)
    """In order of opening."""
    directives: list[tuple[int, ProtectedUnit]] = field(default_factory=list)
    """Each piece of Moses' markup, with the position of the token after it."""
    unscaled: set[int] = field(default_factory=set)
    """The positions of the numbers that no word such as "thousand" follows."""
    names: set[str] = field(default_factory=set)
    """Target words that are persons' names here, though the model writes them with no capital."""
    constraints: Constraints = field(default_factory=Constraints)

    @classmethod
    def of(
        cls, segment: Segment, line: int, tokens: list[Token], stand_ins: "StandIns"
    ) -> "SourceSentence":
        """`tokens` still has one for each mark of the segment."""
        if not segment.units:
            return cls(segment, line, tokens)
        sentence, unclosed = cls(segment, line, []), [NO_PARENT]
        for token in tokens:
            position = len(sentence.tokens)
            if not token.written.startswith(START):
                sentence.tokens.append(token)
                continue
            unit = segment.units[int(payload_of(token.written))]
            if unit.role is UnitRole.TOKEN:
                sentence.literals[position] = unit
                sentence.tokens.append(stand_ins.token_for(unit))
            elif unit.role is UnitRole.DIRECTIVE:
                sentence.directives.append((position, unit))
            elif unit.role is UnitRole.CLOSING:
                tag = sentence.tags[unclosed.pop()]
                tag.end, tag.closing = position, unit.text
            elif unit.role is not UnitRole.BREAK:
                sentence.tags.append(Tag(unit, unclosed[-1], position, position))
                unclosed += [len(sentence.tags) - 1] * (unit.role is UnitRole.OPENING)
        return sentence

    def is_free(self, start: int, end: int) -> bool:
        """Whether none of these tokens has a forced translation yet."""
        return not any(f.start < end and start < f.end for f in self.constraints.forced)

    def free_positions(self) -> list[int]:
        """Return those of the tokens that have no forced translation yet."""
        taken = {p for forced in self.constraints.forced for p in range(forced.start, forced.end)}
        return [position for position in range(len(self.tokens)) if position not in taken]

    def has_markup_within(self, start: int, end: int) -> bool:
        """Whether a tag or a directive stands between two of these tokens."""
        edges = [edge for tag in self.tags for edge in (tag.start, tag.end)]
        return any(start < edge < end for edge in edges + [at for at, _ in self.directives])

    def replace_tokens(self, start: int, end: int, tokens: list[Token]) -> None:
        """Put `tokens` in the place of some that are free and hold no literal or markup."""

        def moved(position: int) -> int:
            return position if position <= start else position + len(tokens) - (end - start)

        def moved_zone(zone: Zone) -> Zone:
            return Zone(*map(moved, zone))

        self.tokens[start:end] = tokens
        self.literals = {moved(position): unit for position, unit in self.literals.items()}
        self.directives = [(moved(position), unit) for position, unit in self.directives]
        for tag in self.tags:
            tag.start, tag.end = moved(tag.start), moved(tag.end)
        self.constraints = Constraints(
            [f._replace(start=moved(f.start), end=moved(f.end)) for f in self.constraints.forced],
            list(map(moved_zone, self.constraints.zones)),
            [Order(*map(moved_zone, order)) for order in self.constraints.orders],
        )

    def drop_opening_conjunction(self) -> None:
        """Training left it out too. One that the user has marked or given a translation stays."""
        opens = self.tokens[1:] and self.tokens[0].word == CONJUNCTION
        is_marked = any(tag.end == 1 for tag in self.tags if tag.closing)
        if opens and self.is_free(0, 1) and not is_marked:
            self.replace_tokens(0, 1, [])

    def allow_omitting(self, optional: Container[str]) -> None:
        """Mark these words where another follows. The A of "plan A" and a tag's last word stay."""
        tag_ends = {tag.end for tag in self.tags if tag.closing}
        for position, (token, following) in enumerate(pairwise(self.tokens)):
            if token.written.lower() in optional and position + 1 not in tag_ends:
                is_label = position > 0 and token.written.isupper()
                if not is_label and (following.written.isalpha() or position + 1 in self.literals):
                    self.tokens[position] = token._replace(is_optional=True)

    def protect_letters(self) -> None:
        """Copy the A of "plan A", which a model takes for the article, and any letter at the end.

        The tokeniser leaves a full stop on such a letter, as if it were an initial.
        """
        end = len(self.tokens)
        is_final = end > 1 and _FINAL_LETTER.fullmatch(self.tokens[-1].written)
        if is_final and self.is_free(end - 1, end):
            self.replace_tokens(end - 1, end, [Token(own, own) for own in self.tokens[-1].written])
        for position, token in enumerate(self.tokens[1:], 1):
            if token.written == "A" or (is_final and position == end - 1):
                before, _, *after = (
                    own.written for own in self.tokens[position - 1 : position + 2]
                )
                is_label = before.isalpha() and not "".join(after)[:1].isupper()
                if is_label and self.is_free(position, position + 1):
                    noun, letter = Zone(position - 1, position), Zone(position, position + 1)
                    self.constraints.forced.append(Forced(*letter, [Guess([token.written])]))
                    self.constraints.orders.append(Order(noun, letter))

    def mark_definite(self) -> None:
        """Mark each word after "the", unless "of" follows it, when Arabic gives it no article."""
        words = [token.word.lower() for token in self.tokens]
        for position, before in enumerate(words[:-1], 1):
            if before == _TERMS["definite"] and words[position + 1 : position + 2] != [
                _TERMS["of"]
            ]:
                self.tokens[position] = self.tokens[position]._replace(is_definite=True)

    def protect_literals(self, takes_pronouns: bool) -> None:
        """Keep unnumbered placeholders in order, and let no literal bring stray words with it.

        If the target `takes_pronouns` as clitics, that of "your %s" stays with its placeholder,
        and "the %s" needs no article.
        """
        free = set(self.free_positions()) if self.literals else set()
        for position, unit in self.literals.items():
            if unit.word_class in (NAME, SERIAL, SYMBOL) and position in free:
                words, before = [self.tokens[position].word], self.tokens[position - 1].word
                forced = Forced(position, position + 1, [Guess(words)], "inclusive")
                pronoun = takes_pronouns and position and _TERMS["possessives"].get(before)
                is_article = takes_pronouns and position and before in _ARTICLES
                if (pronoun or is_article) and position - 1 in free and unit.word_class == NAME:
                    words = [*words, pronoun] if pronoun else words
                    forced = Forced(position - 1, position + 1, [Guess(words)])
                self.constraints.forced.append(forced)
        ordered = [Zone(p, p + 1) for p, unit in self.literals.items() if unit.is_ordered]
        ordered += (Zone(tag.start, tag.end) for tag in self.tags if tag.opening.is_ordered)
        self.constraints.orders += (Order(*pair) for pair in pairwise(sorted(ordered)))

    def protect_initials(self) -> None:
        """Copy initials that an ampersand joins, such as AT&T."""
        line, start, end, _ = self.segment
        joined = _JOINED_INITIALS.findall(line, start, end) if "&" in line else ()
        for position in range(len(self.tokens) - 2) if joined else ():
            left, middle, right = (token.written for token in self.tokens[position : position + 3])
            if middle == "&" and (left, right) in joined and self.is_free(position, position + 3):
                guess = Guess([NAME], written=[f"{left}&{right}"])
                self.constraints.forced.append(Forced(position, position + 3, [guess]))

    def protect_scales(self, source: dict[str, str], target: dict[str, str]) -> None:
        """Translate the "million" of "5 million" as such. Each side maps its words to values."""
        for position, unit in self.literals.items():
            after = (
                self.tokens[position + 1].written.lower() if position + 1 < len(self.tokens) else ""
            )
            if unit.word_class in (NAME, SERIAL, SYMBOL) or not source:
                continue
            if after not in source:
                self.unscaled.add(position)
            elif target and self.is_free(position, position + 2):
                words = [word for word, value in target.items() if value == source[after]]
                number = self.tokens[position].word
                guesses = [Guess([number, word], 1 / (1 + rank)) for rank, word in enumerate(words)]
                self.constraints.forced.append(
                    Forced(position, position + 2, guesses, "constraint")
                )

    def protect_punctuation(self) -> None:
        """No word moves from one sentence or clause to the next, or before a heading's number."""
        start, end = 0, len(self.tokens)
        for position, token in enumerate(self.tokens[:-1]):
            if position and token.word in TEXT_RULES["walls"]:
                self.constraints.orders.append(
                    Order(Zone(start, position + 1), Zone(position + 1, end))
                )
                start = position + 1
        is_numbered = 0 in self.literals and self.literals[0].word_class in (DECIMAL, SERIAL)
        if is_numbered and end > 1 and self.tokens[1].written.istitle():
            self.constraints.orders.append(Order(Zone(0, 1), Zone(1, end)))
        self._protect_brackets()

    def _protect_brackets(self) -> None:
        """What stands in brackets or quotes is translated by itself, and stays between them."""
        unclosed: list[tuple[int, str]] = []
        for position, token in enumerate(self.tokens):
            if unclosed and token.written == unclosed[-1][1]:
                start, end = unclosed.pop()[0], position + 1
                self.constraints.zones.append(Zone(start, end))
                self.constraints.orders += (
                    Order(Zone(start, start + 1), Zone(start + 1, end)),
                    Order(Zone(start, end - 1), Zone(end - 1, end)),
                )
                label = self.tokens[start + 1].written * (end - start == 3 and token.written == ")")
                if _ITEM_LABEL.fullmatch(label) and self.is_free(start + 1, position):
                    self.constraints.forced.append(Forced(start + 1, position, [Guess([label])]))
            elif token.written in _BRACKETS:
                unclosed.append((position, _BRACKETS[token.written]))

    def with_tags_as_zones(self) -> "SourceSentence":
        """A determiner joins the zone after it, since Arabic writes it as part of the noun."""
        zones, edges = [], {edge for tag in self.tags for edge in (tag.start + 1, tag.end)}
        for tag in self.tags:
            has_determiner = tag.start > 0 and self.tokens[tag.start - 1].word in _DETERMINERS
            if tag.start < tag.end:
                zones.append(Zone(tag.start - (has_determiner and tag.start not in edges), tag.end))
        zones = zones + self.constraints.zones
        return replace(self, constraints=replace(self.constraints, zones=zones))


class StandIns:
    """Chooses the token under which a model looks a literal up."""

    def __init__(self, known: Mapping[str, int], has_classes: bool) -> None:
        self._known, self._has_classes = known, has_classes
        numbers = [name for name in CLASSES if examples_of(name)]
        self._by_class = {}
        for name in CLASSES:
            # A small corpus may have numbers of only some classes.
            others = numbers * (name in numbers) if has_classes else examples_of(name)
            self._by_class[name] = next(filter(known.__contains__, [name, *others]), name)

    def token_for(self, unit: ProtectedUnit) -> Token:
        word = self._by_class[unit.word_class]
        if not self._has_classes and unit.span and unit.span.kind in (Kind.NUMBER, Kind.CODE):
            word = own if (own := ARABIC.clean(unit.text)) in self._known else word
        return Token(word, unit.text, key_of(word))
