"""The way from sentence pairs to their links."""

from dataclasses import dataclass, replace

import numpy as np

from aligner.alignment import Alignment, Reason, ShardLinks
from aligner.cognates import find_cognates
from aligner.corpus import make_corpus
from aligner.decoding import by_heuristic, by_threshold, locate, pair_scores
from aligner.settings import Settings
from aligner.statistical.fitting import Decoder, fit
from aligner.statistical.model import Model
from aligner.statistical.stems import stem_text
from bitext.parallel import Bitext
from bitext.segmented import segment_text
from bitext.shards import Workers
from fsa_translit import Transliterator

_SURE_COGNATE = 0.5


@dataclass(frozen=True)
class Aligner:
    """Without a `model`, it learns one from the text that it aligns."""

    settings: Settings = Settings()
    transliterator: Transliterator | None = None
    model: Model | None = None

    def run(self, bitext: Bitext, workers: Workers) -> tuple[Alignment, "Aligner"]:
        """The links, and the aligner that gives those links with no more training."""
        source, target = workers.map("segmenting", segment_text, [bitext.source, bitext.target])
        corpus = make_corpus(source, target, self.settings.max_length)
        stems = [stem_text(corpus.source), stem_text(corpus.target)]
        cognates = find_cognates(corpus, self.transliterator, self.settings.cognate_tests, workers)
        if self.model is None:
            decoder = fit(corpus, stems, cognates, workers)
        else:
            decoder = Decoder.of(self.model, corpus, stems, cognates)

        def link(index: int) -> ShardLinks:
            shard, posteriors = corpus.shard(index), decoder.posteriors(index)
            if self.settings.symmetrize == "posterior":
                tokens = locate(corpus, shard, posteriors.cells)
                chosen = by_threshold(tokens, posteriors.mean, self.settings.threshold)
            else:
                chosen = by_heuristic(corpus, shard, posteriors, self.settings.symmetrize)
            cells = posteriors.cells.take(chosen)
            is_cognate = cognates[index].at(cells) >= _SURE_COGNATE
            reason = np.where(is_cognate, Reason.COGNATE, Reason.STATISTICS).astype(np.uint8)
            scores = pair_scores(shard, posteriors)
            return ShardLinks(shard, cells, posteriors.mean[chosen], reason, scores)

        alignment = Alignment.gather(corpus, workers.map("linking", link, corpus.shard_indices))
        return alignment, replace(self, model=decoder.model)
