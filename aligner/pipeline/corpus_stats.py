"""Word and sentence counts of a corpus. The counts of its parts can be added."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from aligner.corpus.shards import Corpus, Fault
from aligner.statistical.model import Frequencies
from aligner.statistical.stems import StemmedText
from bitext.kernels.grouping import count_ids
from bitext.runtime.workers import map_shards
from bitext.text.vocabulary import lengths_of

_LINES_NAMED = 20
_TURNED = Fault(
    logging.INFO, "the languages the other way round", "the sides were exchanged to align"
)

_log = logging.getLogger(__name__)


@dataclass
class Skipped:
    """For each fault, how many pairs have it, and the first of their 1-based lines."""

    counts: Counter[Fault] = field(default_factory=Counter)
    lines: dict[Fault, list[int]] = field(default_factory=dict)

    @classmethod
    def of(cls, corpus: Corpus) -> "Skipped":
        found = {
            fault: at + corpus.first_line + 1 for fault, at in corpus.skipped.items() if len(at)
        }
        if len(turned := np.flatnonzero(corpus.turned)):
            found[_TURNED] = turned + corpus.first_line + 1
        named = {fault: lines[:_LINES_NAMED].tolist() for fault, lines in found.items()}
        return cls(Counter({fault: len(lines) for fault, lines in found.items()}), named)

    def add(self, later: "Skipped") -> None:
        self.counts += later.counts
        for fault, lines in later.lines.items():
            self.lines[fault] = (self.lines.get(fault, []) + lines)[:_LINES_NAMED]

    def report(self) -> None:
        for fault, count in sorted(self.counts.items()):
            named = ", ".join(map(str, self.lines[fault])) + ", ..." * (count > _LINES_NAMED)
            pairs = "1 pair has" if count == 1 else f"{count:,} pairs have"
            _log.log(
                fault.level,
                f"{pairs} {fault.cause}, so {fault.outcome}: line{'s' * (count > 1)} {named}",
            )


@dataclass
class CorpusStats:
    """Counts of the pairs that are aligned. `words` has the frequencies of each side's stems."""

    words: Sequence[Frequencies] = field(default_factory=lambda: [Frequencies.none()] * 2)
    sizes: list[int] = field(default_factory=list)  # The pairs of each part.
    cells: int = 0

    @classmethod
    def of(
        cls, corpus: Corpus, stems: Sequence[StemmedText], threads: int | None = 1
    ) -> "CorpusStats":
        lines = np.concatenate([np.empty(0, np.int64), *corpus.shard_lines])
        lengths = [lengths_of(text.bounds)[lines] for text in corpus.texts]

        def count(side: int) -> Frequencies:
            counts = count_ids([stems[side].ids.of_lines(lines)[0]], len(stems[side].stems))
            seen = np.flatnonzero(counts)
            return Frequencies(stems[side].stems.take(seen), counts[seen])

        words = list(map_shards(count, range(2), threads))
        return cls(words, [len(lines)], int(lengths[0] @ lengths[1]))

    def add(self, later: "CorpusStats") -> None:
        self.words = list(map(Frequencies.plus, self.words, later.words))
        self.sizes += later.sizes
        self.cells += later.cells
