"""From the decoder's tokens to ordinary text, with the literals, terms and tags of the source."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.formats.moses_escaping import unescape
from bitext.languages import main_script
from smt.translation.decoder import Step
from smt.translation.preparation import Preparer
from smt.translation.preparation.classes import CLASSES, SYMBOL
from smt.translation.preparation.marking import AS_WRITTEN, END, NUMBER, START, mark
from smt.translation.preparation.rules import TEXT_RULES
from smt.translation.preparation.units import ProtectedUnit, is_number
from smt.translation.translating.given import before_pronoun, is_plain
from smt.translation.translating.numbers import scale_words, write_number
from smt.translation.translating.quotations import attach_last_quote, place_closing_quotes
from smt.translation.translating.sentences import SourceSentence
from smt.translation.translating.tags import Correspondence, Placed, place_tags

_SLOT = re.compile(f"( ?){START}.(\\d+){END}( ?)")


class Decoded(NamedTuple):
    """One translation of a sentence. Its links may be left out unless `Writer.needs_links`."""

    sentence: SourceSentence
    tokens: list[str]
    features: NDArray[np.float64]
    steps: Sequence[Step]
    links: Sequence[tuple[int, int]] = ()

    def translates_a_word(self, target: int) -> bool:
        """Whether the token at this position is linked to a word, and not to a mark or a number."""
        return any(self.sentence.tokens[s].written.isalpha() for s, t in self.links if t == target)

    def literal_positions(self) -> dict[int, int]:
        """For each target token that stands for a literal, the literal's position in the source."""
        sentence, found, linked = self.sentence, dict[int, int](), set(self.links)
        for step in self.steps:
            if step.guess and step.guess.written is not None:
                continue
            by_word = defaultdict(list)
            for position in filter(sentence.literals.__contains__, step.source):
                by_word[sentence.tokens[position].word].append(position)
            for word, sources in by_word.items():
                targets = [target for target in step.target if self.tokens[target] == word]
                pairs = [(t, s) for t in targets for s in sources if (s, t) in linked]
                is_one_to_one = sorted(s for _, s in pairs) == sources and len(dict(pairs)) == len(
                    pairs
                )
                found.update(pairs if is_one_to_one else zip(targets, sources, strict=True))
        return found


class _Slot(NamedTuple):
    """Text that no step of restoring may touch, and whether it takes no space on each side."""

    text: str
    joins_left: bool = False
    joins_right: bool = False


class _Draft(NamedTuple):
    chunks: list[list[str]]
    """The pieces between one tag's position and the next."""
    markup: list[list[Placed]]
    """What stands after each chunk but the last."""
    is_inside_word: list[bool]
    slots: list[_Slot]


@dataclass(frozen=True)
class Writer:
    target: Preparer

    def write(self, translations: Sequence[Decoded]) -> list[str]:
        drafts = list(map(self._draft, translations))
        joined = iter(self.target.segmentation.join([c for draft in drafts for c in draft.chunks]))
        return [self._finish(draft, [next(joined) for _ in draft.chunks]) for draft in drafts]

    def needs_links(
        self, sentence: SourceSentence, tokens: list[str], steps: Sequence[Step]
    ) -> bool:
        """Whether links are needed to place tags, tell literals apart or find stray words."""
        if sentence.tags or len(sentence.tokens) - 1 in sentence.literals:
            return True
        for step in steps:
            literals = (
                sum(map(sentence.literals.__contains__, step.source)) if sentence.literals else 0
            )
            near = (
                tokens[step.target.start + 1 : step.target.stop + 1]
                if literals or step.guess
                else []
            )
            if literals > 1 or any(
                self.target.segmentation.binds(token)[0] or token in self._scale_words
                for token in near
            ):
                return True
        return False

    def _draft(self, decoded: Decoded) -> _Draft:
        sentence, slots = decoded.sentence, list[_Slot]()
        pieces = self._pieces(decoded, slots)
        if not sentence.tags:
            return _Draft([[piece for own in pieces for piece in own]], [], [], slots)
        binds = list(map(self.target.segmentation.binds, decoded.tokens))
        is_bound = [False, *(left[1] or right[0] for left, right in pairwise(binds)), False]
        is_edge = [
            not bound or decoded.tokens[position - 1] in TEXT_RULES["outside_tags"]
            for position, bound in enumerate(is_bound[: len(pieces) + 1])
        ]
        found = Correspondence(decoded.steps, decoded.links)
        placed = place_tags(sentence.tags, found, len(sentence.tokens), is_edge)
        markup = [list(group) for _, group in groupby(placed, lambda item: item.position)]
        cuts = [group[0].position for group in markup]
        chunks = [
            [piece for own in pieces[start:end] for piece in own]
            for start, end in pairwise([0, *cuts, len(pieces)])
        ]
        return _Draft(chunks, markup, [is_bound[cut] for cut in cuts], slots)

    def _pieces(self, decoded: Decoded, slots: list[_Slot]) -> list[list[str]]:
        """What is written for each token, with a mark for each of the `slots` that this adds."""

        def slot(filled: _Slot, code: str = AS_WRITTEN) -> str:
            slots.append(filled)
            return mark(code, len(slots) - 1)

        pieces = [[unescape(token)] for token in decoded.tokens]
        sentence = decoded.sentence
        for own in pieces if sentence.names else ():
            own[0] = own[0].capitalize() if own[0] in sentence.names else own[0]
        fixed, binds = {}, self.target.segmentation.binds
        for step in decoded.steps:
            if not step.guess or not step.target:
                continue
            first, last = step.target[0], step.target[-1]
            if words := step.guess.written or self._copied(pieces[first : last + 1]):
                pieces[first : last + 1] = [[] for _ in step.target]
                pieces[first] = [
                    word if is_plain(self.target, word) or any(binds(word)) else slot(_Slot(word))
                    for word in words
                ]
            if words or first == last:
                fixed[last] = words or step.guess.words
        for target, source in decoded.literal_positions().items():
            unit = sentence.literals[source]
            code = NUMBER if is_number(unit) and unit.text.isdecimal() else AS_WRITTEN
            pieces[target], fixed[target] = (
                [slot(self._fill(unit, sentence), code)],
                [unit.text, ""],
            )
            # A corpus that has 300 ألف for 300,000 teaches a model to add the word to any number.
            following = decoded.tokens[target + 1] if target + 1 < len(pieces) else ""
            if source in sentence.unscaled and following in self._scale_words:
                pieces[target + 1] *= decoded.translates_a_word(target + 1)
        for position, words in fixed.items():
            if position + 1 < len(pieces) and binds(decoded.tokens[position + 1])[0]:
                # A phrase such as ". ||| +ه ." has a pronoun that translates nothing.
                if decoded.translates_a_word(position + 1):
                    pieces[position + 1][:0] = before_pronoun(self.target, words)
                else:
                    pieces[position + 1] = []
        if pieces and not self.target.tokenized:
            self._mend_ending(decoded, pieces)
        place_closing_quotes(pieces, self.target)
        return pieces

    def _mend_ending(self, decoded: Decoded, pieces: list[list[str]]) -> None:
        """End as the source does, whatever the language model would like.

        A heading gains no stop, and a sentence keeps its own. A final number gains no words, such
        as the month that so often follows one.
        """
        sentence, stops = decoded.sentence, TEXT_RULES["stops"]
        end, last = len(sentence.tokens) - 1, sentence.tokens[-1]
        is_open = bool(last.key) or last.written[-1].isalnum()
        if is_open and decoded.steps[-1].guess is None and decoded.tokens[-1] in stops:
            pieces[-1] = []
        elif last.word == "." and (decoded.tokens[-1].isalnum() or decoded.tokens[-1] in CLASSES):
            pieces[-1] = [*pieces[-1], last.word]
        if end in sentence.literals:
            step = next(step for step in decoded.steps if end in step.source)
            linked = {target for _, target in decoded.links} | decoded.literal_positions().keys()
            for target in takewhile(lambda own: own not in linked, reversed(step.target)):
                pieces[target] = []

    @cached_property
    def _scale_words(self) -> dict[str, str]:
        return scale_words(self.target.rules)

    def _copied(self, pieces: list[list[str]]) -> list[str]:
        """A guess's one word, if it is in another script, and so must stand as it is."""
        word = "".join(pieces[0]) if len(pieces) == 1 and not self.target.tokenized else ""
        return [word] if word.isalpha() and main_script(word) != self.target.rules.script else []

    def _fill(self, unit: ProtectedUnit, sentence: SourceSentence) -> _Slot:
        if unit.span and is_number(unit):
            return _Slot(write_number(unit.span, unit.text, self.target.rules))
        if unit.word_class != SYMBOL:
            return _Slot(unit.text)
        line = sentence.segment.line
        before, after = line[max(unit.start - 1, 0) : unit.start], line[unit.end : unit.end + 1]
        return _Slot(unit.text, bool(before.strip()), after.isalnum())

    def _finish(self, draft: _Draft, chunks: list[list[str]]) -> str:
        words = self.target.capitalize([word for chunk in chunks for word in chunk])
        line = attach_last_quote(self.target.detokenize(words), self.target)
        if draft.markup:
            counts = list(accumulate(map(len, chunks[:-1])))
            line = _insert_markup(line, self.target.word_ends(line, words), counts, draft)
        if not draft.slots:
            return line

        def fill(found: re.Match[str]) -> str:
            text, joins_left, joins_right = draft.slots[int(found[2])]
            return found[1] * (not joins_left) + text + found[3] * (not joins_right)

        return _SLOT.sub(fill, line)


def _insert_markup(line: str, word_ends: list[int], counts: list[int], draft: _Draft) -> str:
    """Closing tags touch the word before them, and the others the word after."""
    parts, done = list[str](), 0
    for group, count, is_inside in zip(draft.markup, counts, draft.is_inside_word, strict=True):
        end = max(word_ends[count - 1] if count else 0, done)
        after = end + line.startswith(" ", end)
        texts = [item.tag.closing if item.closes else item.tag.opening.text for item in group]
        closing = next((n for n, item in enumerate(group) if not item.closes), len(group))
        has_space = any(item.tag.opening.is_space for item in group)
        gap = "" if is_inside or has_space else line[end:after]
        parts += line[done:end], *texts[:closing], gap, *texts[closing:]
        done = after
    return "".join([*parts, line[done:]])
