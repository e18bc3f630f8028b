"""The way from sentence pairs to their links."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from aligner.alignment import Alignment, ShardLinks, TokenLinks
from aligner.analysis import analyze
from aligner.clues import CorpusClues
from aligner.cognates import find_cognates
from aligner.corpus import Corpus, make_corpus, only_second_is_arabic
from aligner.hybrid.candidates import CandidateFinder, Encoder
from aligner.hybrid.refitting import refit
from aligner.hybrid.scorer import Scorer
from aligner.inputs import Pairs
from aligner.knowledge import Knowledge
from aligner.languages import is_familiar, is_reversed
from aligner.lexicon.glossary import Entry
from aligner.lexicon.lookup import Lexicon
from aligner.methods import Hybrid, Rules, Statistical
from aligner.settings import Settings
from aligner.statistical.fitting import Decoder, fit
from aligner.statistical.model import Model
from aligner.statistical.stems import StemmedText, stems_of
from bitext.links import LinkFile
from bitext.segmented import SegmentedText, segment_text
from bitext.shards import Workers
from bitext.spill import Store, array_store
from fsa_translit import Transliterator

FEWEST_PAIRS_TO_TRAIN = 20
"""From fewer pairs EM learns nothing that the shipped model doesn't know better."""
_SMALL_CORPUS = 1_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    """What aligning a corpus has taught."""

    model: Model
    analysed: bool  # Whether the model's words are lemmas, not stems.
    scorer: Scorer


@dataclass(frozen=True)
class Aligner:
    """Unless it is `trained`, it learns from the text that it aligns."""

    settings: Settings = Settings()
    transliterator: Transliterator | None = None
    glossary: Sequence[Entry] = ()
    encoder: Encoder | None = None
    trained: Trained | None = None
    knowledge: Knowledge | None = None  # By default, what is shipped.

    def run(
        self, pairs: Pairs, workers: Workers, gold: LinkFile | None = None
    ) -> tuple[Alignment, Trained | None]:
        """The links, and what would give the same links with no more training."""
        corpus = self.prepare(pairs, workers)
        with array_store(on_disk=len(corpus.shard_lines) > 1) as store:
            method, trained = self._method(corpus, store, workers, gold)

            def link(index: int) -> tuple[ShardLinks, TokenLinks]:
                shard = corpus.shard(index)
                links = method.link(index, shard)
                return links, TokenLinks.of(corpus, shard, links)

            shards = list(workers.map("linking", link, corpus.shard_indices))
        return Alignment.gather(corpus, shards), trained

    def prepare(self, pairs: Pairs, workers: Workers) -> Corpus:
        """Segment the text, and analyse it if the method and the languages call for that."""
        workers = workers.unless_small(len(pairs.texts[0].ids))
        source, target = workers.map("segmenting", segment_text, pairs.texts)
        corpus = make_corpus(source, target, self.settings.max_length, self._flips(source, target))
        if not self._needs_analysis(corpus, pairs):
            return corpus
        given = corpus.as_given(*pairs.analyses)
        languages = "en", "ar" if corpus.has_arabic_target else "en"
        first, second = workers.map(
            "analysing",
            lambda side: given[side] or analyze(corpus.texts[side], languages[side]),
            range(2),
        )
        return replace(corpus, analyses=(first, second))

    def hybrid(self, corpus: Corpus, store: Store, workers: Workers) -> Hybrid:
        clues, stems = self._clues(corpus, workers), stems_of(corpus)
        decoder, scorer = self._decoder(clues, stems, store, workers), self._scorer(corpus)
        if self.encoder is None and not any(scorer.words):
            scorer = Scorer.naming_words_of(decoder.model)
        finder = CandidateFinder.of(decoder, stems, scorer.words, self.encoder)
        return Hybrid(self.settings, clues, finder, scorer)

    def _method(
        self, corpus: Corpus, store: Store, workers: Workers, gold: LinkFile | None
    ) -> tuple[Statistical | Rules | Hybrid, Trained | None]:
        """Do all the work that needs the whole corpus. What is left is done shard by shard."""
        settings, analysed = self.settings, corpus.analyses is not None
        if settings.method == "rules":
            return Rules(settings, self._clues(corpus, workers)), None
        scorer = self._scorer(corpus)
        if not settings.scores_links or not (scorer.networks or gold):
            clues = self._clues(corpus, workers)
            decoder = self._decoder(clues, stems_of(corpus), store, workers)
            return Statistical(settings, clues, decoder), Trained(decoder.model, analysed, scorer)
        method = self.hybrid(corpus, store, workers)
        if gold:
            method = replace(method, scorer=refit(method.scorer, corpus, method.candidates, gold))
        return method, Trained(method.finder.decoder.model, analysed, method.scorer)

    def _clues(self, corpus: Corpus, workers: Workers) -> CorpusClues:
        return CorpusClues(
            corpus,
            find_cognates(corpus, self.transliterator, self.settings.cognate_tests, workers),
            self._lexicon.over(corpus) if self.glossary else None,
            self._knowledge.lexicon.over(corpus) if self._uses_shipped(corpus) else None,
        )

    def _decoder(
        self, clues: CorpusClues, stems: Sequence[StemmedText], store: Store, workers: Workers
    ) -> Decoder:
        corpus = clues.corpus
        priors = list(workers.map("looking up words", clues.prior, corpus.shard_indices))
        if self.trained:
            return Decoder.of(self.trained.model, corpus, stems, priors)
        size = sum(map(len, corpus.shard_lines))
        if not self._uses_shipped(corpus):
            if 0 < size < _SMALL_CORPUS:
                _log.info(
                    f"statistics need thousands of pairs to be reliable, and there are {size}"
                )
            return fit(Model.empty(), corpus, stems, priors, store, workers)
        if size < FEWEST_PAIRS_TO_TRAIN:
            return Decoder.of(self._knowledge.model, corpus, stems, priors)
        return fit(self._knowledge.model, corpus, stems, priors, store, workers)

    def _uses_shipped(self, corpus: Corpus) -> bool:
        return corpus.analyses is not None and not self.settings.from_scratch

    def _flips(self, source: SegmentedText, target: SegmentedText) -> bool:
        if only_second_is_arabic(source, target):
            return False
        if only_second_is_arabic(target, source):
            return True
        trained = self.trained
        return trained is not None and is_reversed(
            (source, target), trained.model, trained.analysed
        )

    def _is_english_arabic(self, corpus: Corpus) -> bool:
        if self.settings.languages != "auto":
            return self.settings.languages == "en-ar"
        return corpus.has_arabic_target and is_familiar(corpus.texts, self._knowledge.model, True)

    def _needs_analysis(self, corpus: Corpus, pairs: Pairs) -> bool:
        if self.trained:
            if not is_familiar(corpus.texts, self.trained.model, self.trained.analysed):
                _log.warning("the model knows few of these words. Is it for these languages?")
            return self.trained.analysed
        if self.settings.method == "statistical":
            return False
        if self._is_english_arabic(corpus):
            return True
        if self.settings.method == "rules":
            if None in pairs.analyses:
                _log.warning("the text is not English and Arabic, so its tags will be guesses")
            return True
        if corpus.shard_lines:
            _log.info("the text is not English and Arabic (--languages), so it gets statistics")
        return False

    def _scorer(self, corpus: Corpus) -> Scorer:
        if self.trained:
            scorer = self.trained.scorer
        else:
            scorer = self._knowledge.scorer if corpus.analyses else Scorer()
        if self.encoder is None or scorer.reads_embeddings:
            return scorer
        knowledge = self._knowledge
        return scorer.then(
            knowledge.embedding_scorer if corpus.analyses else knowledge.neutral_scorer
        )

    @property
    def _knowledge(self) -> Knowledge:
        return self.knowledge or Knowledge.shipped()

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.build(self.glossary)
