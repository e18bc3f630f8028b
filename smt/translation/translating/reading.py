"""From lines of ordinary text to sentences that the decoder can take."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from bitext.errors import UserError
from bitext.formats.moses_escaping import escape_fully, unescape
from bitext.text.scanner import Span, literals_by_index
from bitext.text.vocabulary import TokenizedText
from smt.translation.decoder import Model, Token
from smt.translation.preparation import Preparer
from smt.translation.preparation.classes import KEPT
from smt.translation.preparation.marking import START, without_reserved
from smt.translation.preparation.units import ProtectedUnit, find_units
from smt.translation.translating.blocks import Block
from smt.translation.translating.quotations import with_double_quotes
from smt.translation.translating.segments import Segment, split_line
from smt.translation.translating.sentences import SourceSentence, StandIns
from smt.translation.translating.xml_input import find_directives

MAX_TOKENS = 2_000

Layout = list[str | int]
"""The parts of a line: text to copy, and the indices of sentences."""


@dataclass(frozen=True)
class Reader:
    """A model from Moses gets the tokens as they are, since nothing says how it was prepared."""

    source: Preparer
    model: Model
    is_from_moses: bool
    reads_xml: bool

    def read(
        self, block: Block, whole_lines: bool = False
    ) -> tuple[list[Layout], list[SourceSentence]]:
        """With `whole_lines`, each line is one sentence, whatever markup it holds."""
        whole = without_reserved(block.lines)
        ranges = None if self.source.tokenized else block.text_ranges
        ranges = ranges or [(0, len(line)) for line in whole]
        lines = [line[start:end] for line, (start, end) in zip(whole, ranges, strict=True)]
        is_scanned = not self.source.tokenized or (self.reads_xml and "<" in "".join(lines))
        literals = literals_by_index(lines) if is_scanned else {}
        layouts, segments, line_numbers = list[Layout](), list[Segment](), list[int]()
        for index, line in enumerate(lines):
            units = self._units(line, literals[index]) if index in literals else []
            start, end = ranges[index]
            is_split = (
                (units or line != whole[index]) and not whole_lines and not self.source.tokenized
            )
            layouts.append([whole[index][:start]] if start else [])
            for part in (
                split_line(line, units) if is_split else [Segment(line, 0, len(line), units)]
            ):
                layouts[-1].append(part if isinstance(part, str) else len(segments))
                if isinstance(part, Segment):
                    segments.append(part)
                    line_numbers.append(block.first_line + index + 1)
            layouts[-1] += [whole[index][end:]] * (end < len(whole[index]))
        marked = (segment.marked(" " * self.source.tokenized) for segment in segments)
        raw = TokenizedText.from_lines(with_double_quotes(text, self.source) for text in marked)
        check_lengths(raw, block.name, line_numbers)
        prepared = self.source.prepare(raw)
        check_lengths(prepared.text, block.name, line_numbers)
        return layouts, [
            SourceSentence.of(segment, number, tokens, self._stand_ins)
            for segment, number, tokens in zip(
                segments, line_numbers, self._tokens(prepared.text, prepared.written), strict=True
            )
        ]

    def _units(self, line: str, spans: list[Span]) -> list[ProtectedUnit]:
        directives = find_directives(spans) if self.reads_xml and "<" in line else {}
        if self.source.tokenized:
            return list(directives.values())
        literals = [span for n, span in enumerate(spans) if n not in directives]
        units = find_units(line, literals, self.source.reads_styled_times)
        if not directives:
            return units
        copied = {position for unit in units for position in range(unit.start, unit.end)}
        obeyed = [unit for unit in directives.values() if unit.start not in copied]
        return sorted(units + obeyed, key=lambda unit: (unit.start, unit.end))

    def _tokens(self, text: TokenizedText, written: TokenizedText) -> list[list[Token]]:
        sides = zip(text.token_lists(), written.token_lists(), strict=True)
        if self.is_from_moses:
            return [list(map(self._moses_token, *side)) for side in sides]
        kept = text.types if self.source.tokenized else KEPT
        keys = dict(zip(kept, self.source.literal_keys(kept).tolist(), strict=True))
        return [
            list(map(Token, words, own, map(keys.get, words, repeat(0)))) for words, own in sides
        ]

    def _moses_token(self, word: str, written: str) -> Token:
        """Moses' users may have escaped their corpus or not, and their input or not."""
        if written.startswith(START):
            return Token(word, written)
        plain, known = unescape(written), self.model.table.source_ids
        return Token(
            next((w for w in (written, escape_fully(plain), plain) if w in known), word), plain
        )

    @cached_property
    def _stand_ins(self) -> StandIns:
        return StandIns(self.model.table.source_ids, self.source.classes)


def check_lengths(text: TokenizedText, name: str, line_numbers: Sequence[int]) -> None:
    lengths = np.diff(text.bounds)
    if len(long := np.flatnonzero(lengths > MAX_TOKENS)):
        raise UserError.at(
            name,
            line_numbers[long[0]],
            f"{lengths[long[0]]:,} tokens, where the limit is {MAX_TOKENS:,}. "
            "Put one sentence on a line",
        )
