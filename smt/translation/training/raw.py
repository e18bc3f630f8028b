"""The user's text and links, read into temporary files, with every pair the right way round."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.turning import turn, wrong_way_round
from aligner.sentences.cleaning.advice import cleaning_advice
from bitext.errors import UserError
from bitext.formats.headings import Columns
from bitext.languages import Language, detect_pair, language_named
from bitext.links import Links, check_against, link_keys, read_link_blocks
from bitext.parallel import read_pair_blocks
from bitext.runtime.forking import map_forked
from bitext.runtime.spooling.lines import SpooledLinks, SpooledText, spool_columns
from bitext.runtime.workers import Workers
from bitext.text.lines import TextSource, name_of, read_line_blocks
from bitext.text.shifts import warn_of_shift
from bitext.text.vocabulary import TokenizedText, run_sums
from smt.translation.preparation.marking import mark_lines, unmark, without_reserved
from smt.translation.preparation.texts import with_own_types
from smt.translation.training.settings import TrainingSettings

_log = logging.getLogger(__name__)
_SAMPLE_PAIRS = 400


@dataclass(frozen=True)
class RawCorpus:
    """Unless the text is tokenised, its literals are marked."""

    source: SpooledText
    target: SpooledText
    """It goes on past the source, with the extra text for the language model."""
    links: SpooledLinks | None
    languages: tuple[Language, Language]

    @classmethod
    def read_from(
        cls,
        sides: tuple[TextSource, TextSource | None],
        mono: Sequence[TextSource],
        links: TextSource | None,
        settings: TrainingSettings,
        encoding: str,
        columns: Columns | None,
        workers: Workers,
    ) -> "RawCorpus":
        def marked(block: Iterable[list[str]]) -> list[list[str]]:
            return [
                list(without_reserved(lines))
                if settings.tokenized
                else mark_lines(lines, classes=True, styled_times=True)
                for lines in block
            ]

        extra = (
            (list[str](), lines) for text in mono for lines in read_line_blocks(text, encoding)
        )
        blocks = chain(read_pair_blocks(*sides, encoding, columns), extra)
        source, target = spool_columns(map_forked(workers, "reading", marked, blocks), 2, workers)
        given = None if links is None else _read_links(links, source, target, encoding, workers)
        sizes = _line_sizes(source, len(source)), _line_sizes(target, len(source))
        if sides[1] is not None:
            warn_of_shift(
                *sizes, (name_of(sides[0], "the source"), name_of(sides[1], "the target"))
            )
        languages = _languages_of((source, target), sizes[0] + sizes[1], settings)
        corpus = cls(source, target, given, languages)._turned(workers)
        if given is None and (advice := cleaning_advice(corpus._even_sample())):
            _log.warning(advice)
        return corpus

    def discard(self) -> None:
        for part in self.source, self.target, self.links:
            if part is not None:
                part.lines.discard()

    def _even_sample(self) -> list[tuple[str, str]]:
        lines = range(0, len(self.source), len(self.source) // _SAMPLE_PAIRS + 1)
        return [(unmark(self.source.line(n)), unmark(self.target.line(n))) for n in lines]

    def _pairs(self, lines: range) -> tuple[TokenizedText, TokenizedText]:
        return with_own_types(self.source.read(lines)), with_own_types(self.target.read(lines))

    def _turned(self, workers: Workers) -> "RawCorpus":
        """Exchange the two sides of each pair that has the target's language first."""
        shards = self.source.lines.shards()
        turned = [wrong_way_round(self._pairs(lines), self.languages) for lines in shards]
        if not any(map(np.any, turned)):
            return self
        found = np.flatnonzero(np.concatenate(turned))
        _log.info(
            "turned round %d pair(s) that had the target's language first, first at line %d",
            len(found),
            found[0] + 1,
        )

        def blocks() -> Iterator[list[list[str]]]:
            for lines, own in zip(shards, turned, strict=True):
                yield list(map(_lines_of, turn(self._pairs(lines), own)))
            for lines in self.target.lines.shards():
                extra = range(max(lines.start, len(self.source)), max(lines.stop, len(self.source)))
                yield [[], _lines_of(self.target.read(extra))]

        source, target = spool_columns(blocks(), 2, workers)
        links = None
        if self.links is not None:
            parts = map(_turn_links, map(self.links.read, shards), turned)
            links = SpooledLinks.of(parts, workers.scratch.spill_folder)
        self.discard()
        return replace(self, source=source, target=target, links=links)


def _read_links(
    links: TextSource, source: SpooledText, target: SpooledText, encoding: str, workers: Workers
) -> SpooledLinks:
    name, found = name_of(links, "the links"), read_link_blocks(links, encoding=encoding)
    given = SpooledLinks.of((block.possible for block in found), workers.scratch.spill_folder)
    if len(given.lines) != len(source):
        raise UserError(f"{name} has {len(given.lines)} lines, but the corpus has {len(source)}")
    for lines in source.lines.shards():
        check_against(given.read(lines), source.read(lines), target.read(lines), name, lines.start)
    return given


def _line_sizes(text: SpooledText, count: int) -> NDArray[np.int32]:
    """The characters in each of the first `count` lines."""
    sizes = np.fromiter(map(len, text.types), np.int32, len(text.types)) + 1
    blocks = (text.read(lines) for lines in text.lines.shards() if lines.start < count)
    parts = [run_sums(sizes.take(block.ids), block.bounds) for block in blocks]
    return np.concatenate([np.zeros(0, np.int32), *parts], dtype=np.int32)[:count]


def _languages_of(
    texts: tuple[SpooledText, SpooledText], sizes: NDArray[np.int32], settings: TrainingSettings
) -> tuple[Language, Language]:
    """Return the languages that the user named, or detect them from all through the text."""
    ends = sizes.cumsum(dtype=np.int64)
    places = np.linspace(0, ends[-1:].sum(), _SAMPLE_PAIRS, endpoint=False)
    lines = np.unique(ends[:-1].searchsorted(places, "right"))[: len(sizes)].tolist()
    source, target = ([unmark(text.line(line)) for line in lines] for text in texts)
    detected = detect_pair(source, target)
    tags = settings.source_lang, settings.target_lang
    named = [language_named(tag) if tag else own for tag, own in zip(tags, detected, strict=True)]
    first, second = (
        replace(language, cuts_characters=own.cuts_characters)
        if own.script == language.script
        else language
        for language, own in zip(named, detected, strict=True)
    )
    return first, second


def _lines_of(text: TokenizedText) -> list[str]:
    return list(map(" ".join, text.token_lists()))


def _turn_links(links: Links, turned: NDArray[np.bool_]) -> Links:
    lines = links.line_numbers()
    ends = np.where(turned[lines], (links.target, links.source), (links.source, links.target))
    return Links.from_keys(np.sort(link_keys(lines, *ends)), len(turned))
