"""A model's view of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Shard
from aligner.statistical.model import AlignmentModel
from aligner.statistical.passes import PairBatch, Posteriors, decode
from aligner.statistical.stems import RunningIds, StemmedText


@dataclass(frozen=True)
class PosteriorDecoder:
    model: AlignmentModel
    words: Sequence[RunningIds]  # For each side, the model's id of each running segment.
    priors: Sequence[Evidence]  # For each shard.

    @classmethod
    def of(
        cls, model: AlignmentModel, stems: Sequence[StemmedText], priors: Sequence[Evidence]
    ) -> "PosteriorDecoder":
        sides = zip(model.sides, stems, strict=True)
        return cls(
            model, [text.ids.through(known.ids_of(text.stems)) for known, text in sides], priors
        )

    def posteriors(self, index: int, shard: Shard) -> Posteriors:
        batch = PairBatch.of(self.words, [shard.lines], [self.priors[index]])
        return decode(batch, self.model.tables)
