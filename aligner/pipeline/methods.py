"""The three ways from a shard to its links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aligner.alignment import ShardLinks
from aligner.corpus.evidence import Evidence
from aligner.corpus.reasons import Reason
from aligner.corpus.shards import Corpus, Shard
from aligner.hybrid.candidates import CandidateFinder, Candidates, Findings
from aligner.hybrid.scorer import Scorer, calibrated
from aligner.pipeline.clues import CorpusClues
from aligner.rules.grammar import IS_CONTENT
from aligner.settings import Settings
from aligner.statistical.decoder import PosteriorDecoder
from aligner.statistical.token_links import by_heuristic, coverage

_POSTERIOR_THRESHOLD = 0.5
_SURE_CLUE = 0.5


@dataclass(frozen=True)
class Statistical:
    settings: Settings
    corpus: Corpus
    cognates: Sequence[Evidence]
    decoder: PosteriorDecoder

    def link(self, index: int, shard: Shard) -> ShardLinks:
        posteriors = self.decoder.posteriors(index, shard)
        mean = np.minimum(posteriors.mean, 1)
        if self.settings.symmetrize == "posterior":
            chosen = np.flatnonzero(mean > (self.settings.threshold or _POSTERIOR_THRESHOLD))
        else:
            chosen = by_heuristic(self.corpus, shard, posteriors, self.settings.symmetrize)
            chosen = chosen[mean[chosen] > (self.settings.threshold or 0)]
        cells = posteriors.cells.take(chosen)
        reason = np.full(len(chosen), Reason.STATISTICS, np.uint8)
        if (prior := self.decoder.priors[index]) is not self.cognates[index]:
            reason[prior.at(cells) >= _SURE_CLUE] = Reason.LEXICON
        reason[self.cognates[index].at(cells) >= _SURE_CLUE] = Reason.COGNATE
        linked = coverage(shard, posteriors.cells, posteriors.forward * posteriors.reverse)
        return ShardLinks(cells, mean[chosen], reason, linked)


@dataclass(frozen=True)
class RuleBased:
    settings: Settings
    clues: CorpusClues

    def link(self, index: int, shard: Shard) -> ShardLinks:
        clues = self.clues.of_shard(index, shard)
        cells, confidence, reason = self.clues.rule_links(shard, clues, self.settings.skip_steps)
        kept = confidence > (self.settings.threshold or 0)
        linked = coverage(shard, cells, np.ones_like(confidence), _content(self.clues, shard))
        return ShardLinks(cells.take(kept), confidence[kept], reason[kept], linked)


@dataclass(frozen=True)
class Hybrid:
    settings: Settings
    clues: CorpusClues
    decoder: PosteriorDecoder
    finder: CandidateFinder
    scorer: Scorer
    related: Sequence[Evidence]

    def candidates(self, index: int, shard: Shard) -> Candidates:
        clues = self.clues.of_shard(index, shard)
        findings = Findings(
            self.decoder.posteriors(index, shard),
            clues.cognates,
            clues.entries.evidence(shard),
            self.clues.rule_links(shard, clues, self.settings.skip_steps),
            self.related[index] if self.related else Evidence.none(),
        )
        return self.finder.find(shard, findings)

    def link(self, index: int, shard: Shard) -> ShardLinks:
        candidates = self.candidates(index, shard)
        cautious = self.scorer.score(candidates)
        possible = np.flatnonzero(cautious > 0)
        cells, cautious = candidates.segments.take(possible), cautious[possible]
        probability = calibrated(cautious)
        kept = np.flatnonzero(probability > (self.settings.threshold or self.scorer.threshold))
        if self.finder.exchanges_sides:
            kept = kept[np.argsort(cells.take(kept).keys(), kind="stable")]
        reason = candidates.reason[possible]
        # Unrelated sentences share parts of speech too, so such a link counts half in the score.
        support = np.where(reason == Reason.CATEGORY, cautious / 2, cautious)
        linked = coverage(shard, cells, support, _content(self.clues, shard))
        return ShardLinks(cells.take(kept), probability[kept], reason[kept], linked)


def _content(clues: CorpusClues, shard: Shard) -> list[NDArray[np.bool_]] | None:
    analyses = clues.corpus.analyses
    if analyses is None:
        return None
    return [IS_CONTENT[a.tags[span.rows]] for a, span in zip(analyses, shard.spans, strict=True)]
