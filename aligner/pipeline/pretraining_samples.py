"""Candidate links with labels, for the teachers and the students of pretraining."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.hybrid.candidates import Candidates, Encoder
from aligner.hybrid.network import Floats
from aligner.hybrid.refitting import Labelled
from aligner.hybrid.scorer import CAUTION, Scorer
from aligner.pipeline.aligner import Aligner, Prepared
from aligner.pipeline.corpus_stats import CorpusStats
from aligner.pipeline.inputs import Pairs, read_input
from aligner.pipeline.sampling import Sample
from bitext.kernels.grouping import find_keys
from bitext.links import LinkFile, link_keys
from bitext.runtime.scratch import Storage
from bitext.runtime.workers import Workers

Lines = NDArray[np.int64]


class Situation(NamedTuple):
    """The `shown` lines in a corpus with the `others`. If `unseen`, EM learns from the others."""

    aligner: Aligner
    shown: Lines
    others: Lines
    unseen: bool = False


class Offered(NamedTuple):
    """A shard's candidates, each with a key that is the same in every situation."""

    candidates: Candidates
    keys: NDArray[np.int64]


class TeacherLabels(NamedTuple):
    """Sorted keys, and the teachers' mean probability for each, then a zero for any other key."""

    keys: NDArray[np.int64]
    probability: Floats

    @classmethod
    def of(cls, teachers: Sequence[Scorer], shards: Sequence[Offered]) -> "TeacherLabels":
        keys = np.concatenate([shard.keys for shard in shards])
        labels = [np.mean([t.score(s.candidates) for t in teachers], axis=0) for s in shards]
        order = np.argsort(keys)
        return cls(keys[order], np.append(np.concatenate(labels)[order], np.float32(0)))

    def given_to(self, shard: Offered) -> Labelled:
        right = self.probability[find_keys(self.keys, shard.keys)]
        return cautiously_labelled(shard.candidates, right)


def cautiously_labelled(candidates: Candidates, right: Floats) -> Labelled:
    """Wrong links weigh more, so that a student learns the cautious odds of every scorer."""
    weights = right + (1 - right) * np.float32(CAUTION)
    return Labelled(candidates, (right / weights).astype(np.float32), weights)


class DistillationText(NamedTuple):
    """One text's candidates as the teachers see them, and as the students do."""

    for_teachers: list[Offered]
    for_students: list[Offered]

    def taught_by(self, teachers: Sequence[Scorer]) -> list[Labelled]:
        return list(map(TeacherLabels.of(teachers, self.for_teachers).given_to, self.for_students))


@dataclass(frozen=True)
class RememberingEncoder:
    """An encoder that reads each pair once."""

    encoder: Encoder
    known: dict[tuple[tuple[str, ...], ...], Floats] = field(default_factory=dict)

    def similarities(
        self, source: Sequence[Sequence[str]], target: Sequence[Sequence[str]], workers: Workers
    ) -> list[Floats]:
        pairs = [(tuple(left), tuple(right)) for left, right in zip(source, target, strict=True)]
        if new := [pair for pair in pairs if pair not in self.known]:
            found = self.encoder.similarities([a for a, _ in new], [b for _, b in new], workers)
            self.known.update(zip(new, found, strict=True))
        return [self.known[pair] for pair in pairs]


@dataclass(frozen=True)
class TeachingCorpus:
    pairs: Sequence[tuple[str, str]]
    workers: Workers

    def read(self, lines: Lines) -> Pairs:
        source, target = ([self.pairs[line][side] for line in lines.tolist()] for side in range(2))
        return read_input(source, target)

    def offered(self, situation: Situation) -> list[Offered]:
        part, found = self._candidates(situation)
        offered = []
        for lines, candidates in zip(part.corpus.shard_lines, found, strict=False):
            cells, n = candidates.cells, candidates.segments.sentence
            words = cells.source - cells.source_bounds[n], cells.target - cells.target_bounds[n]
            offered.append(Offered(candidates, link_keys(situation.shown[lines[n]], *words)))
        return offered

    def labelled(self, situation: Situation, gold: LinkFile) -> list[Labelled]:
        """`gold` has the links of the situation's shown lines."""
        part, found = self._candidates(situation)
        corpus = part.corpus
        return [Labelled.by_gold(corpus, corpus.shard(n), c, gold) for n, c in enumerate(found)]

    def _candidates(self, situation: Situation) -> tuple[Prepared, list[Candidates]]:
        """The corpus, and the candidates of its first shards, which hold the shown lines."""
        aligner, shown, others, unseen = situation
        pairs = self.read(np.concatenate([shown, others]))
        languages = aligner.survey(Sample.of([pairs]))
        corpus = aligner.corpus_of(pairs, languages, self.workers)
        halves = (np.split(shard, [shard.searchsorted(len(shown))]) for shard in corpus.shard_lines)
        shards = [shard for both in halves for shard in both if len(shard)]
        first = sum(shard[0] < len(shown) for shard in shards)
        learned = part = aligner.prepare(replace(corpus, shard_lines=shards), self.workers)
        if unseen:
            learned = aligner.prepare(replace(corpus, shard_lines=shards[first:]), self.workers)
        stats = CorpusStats.of(learned.corpus, learned.stems)
        trained = aligner.trained or aligner.learn(
            [lambda: learned], stats, languages, Storage.in_memory(), self.workers
        )
        method = aligner.hybrid(part, trained, self.workers)

        def find(index: int) -> Candidates:
            return method.candidates(index, part.corpus.shard(index))

        return part, list(map(find, range(first)))
