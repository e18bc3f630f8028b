"""The three steps from sentence pairs to links: prepare each part, learn from all, link each."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress

from aligner.alignment import Alignment, ShardLinks, TokenLinks
from aligner.analysis import Analysis, analyze
from aligner.cognates import find_cognates
from aligner.corpus.evidence import Evidence
from aligner.corpus.given_text import GivenText
from aligner.corpus.shards import Corpus, make_corpus
from aligner.hybrid.candidates import CandidateFinder, Encoder
from aligner.hybrid.refitting import refit
from aligner.hybrid.scorer import Scorer
from aligner.hybrid.traits import TraitReader, WordNames
from aligner.lexicon.glossary import Entry
from aligner.lexicon.lookup import Lexicon, Lookup
from aligner.pipeline.clues import CorpusClues
from aligner.pipeline.corpus_stats import CorpusStats
from aligner.pipeline.inputs import Pairs
from aligner.pipeline.languages import (
    CorpusLanguages,
    OwnModels,
    Pair,
    is_english_and_arabic,
    named_languages,
    order_by_model,
    order_by_script,
)
from aligner.pipeline.methods import Hybrid, RuleBased, Statistical
from aligner.pipeline.pretrained import Pretrained
from aligner.pipeline.sampling import Sample
from aligner.settings import Settings
from aligner.statistical.decoder import PosteriorDecoder
from aligner.statistical.model import AlignmentModel
from aligner.statistical.passes import PairBatch
from aligner.statistical.stems import StemmedText, stems_of
from aligner.statistical.training import SizedBatch, train
from aligner.vectors.concepts import ConceptTable
from bitext.languages import ENGLISH
from bitext.languages.scripts import UNKNOWN
from bitext.links import LinkFile
from bitext.runtime.scratch import Storage
from bitext.runtime.workers import Workers, no_progress, together
from bitext.text.segmented import SegmentedText, segment_text
from fsa_translit import Transliterator

FEWEST_PAIRS_TO_TRAIN = 20
"""From fewer pairs EM learns nothing that the shipped model doesn't know better."""
_SMALL_CORPUS = 1_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    """What aligning a corpus has taught."""

    model: AlignmentModel
    analysed: bool  # Whether the model's words are lemmas, not stems.
    scorer: Scorer
    languages: Pair | None = None  # The first models that were saved do not name them.

    @property
    def is_specialised(self) -> bool:
        """Whether the scorer is the one for analysed English and Arabic."""
        return self.analysed and (not self.languages or is_english_and_arabic(self.languages))

    @cached_property
    def names(self) -> WordNames:
        return WordNames.of(self.scorer.words, self.model, self.scorer.extended)


@dataclass(frozen=True)
class Prepared:
    """A part of a corpus, with all that is known of each pair by itself."""

    corpus: Corpus
    stems: Sequence[StemmedText]
    cognates: Sequence[Evidence]  # For each shard.
    priors: Sequence[Evidence]
    related: Sequence[Evidence] = ()  # Words that are near in meaning, if the scorer reads them.


@dataclass(frozen=True)
class Aligner:
    """Unless it is `trained`, it learns from the text that it aligns. `runner.py` runs it."""

    settings: Settings = Settings()
    transliterator: Transliterator | None = None
    glossary: Sequence[Entry] = ()
    encoder: Encoder | None = None
    trained: Trained | None = None
    pretrained: Pretrained | None = None  # By default, what is shipped.
    own_models: OwnModels = field(default_factory=OwnModels)

    @property
    def learns(self) -> bool:
        return self.trained is None and self.settings.method != "rules"

    def survey(self, sample: Sample) -> CorpusLanguages:
        """Decide the languages of the corpus that `sample` was taken from."""
        if trained := self.trained:
            known = trained.languages
            pair, flipped = order_by_model(sample.sides, trained.model, known, trained.analysed)
        else:
            pair, flipped = order_by_script(sample.sides, named_languages(self.settings.languages))
        pair = self.own_models.given_to(pair[0]), self.own_models.given_to(pair[1])
        analysed = trained.analysed if trained else self._needs_analysis(pair, sample)
        return CorpusLanguages(pair, flipped, analysed)

    def corpus_of(
        self, pairs: Pairs, languages: CorpusLanguages | None, workers: Workers
    ) -> Corpus:
        """Segment the text, and analyse it if its `languages`, by default its own, call for it."""
        pair, flipped, analysed = languages or self.survey(Sample.of([pairs]))
        brought = pairs.analyses[::-1] if flipped else pairs.analyses
        if brought == (None, None):
            given, texts = GivenText.tidied(pairs.texts, pair, flipped)
        else:  # An analysis belongs to the lines and tokens as they are.
            given, texts = GivenText.unchanged(pairs.texts, flipped), pairs.texts
            texts = texts[::-1] if flipped else texts

        def read_side(side: int) -> tuple[SegmentedText, Analysis | None]:
            tags, language = brought[side], pair[side]
            cut_as = language if tags is None else tags.written_in
            text = segment_text(texts[side], cut_as, threads=workers.threads)
            if analysed and tags is None:
                tags = analyze(
                    text, language if language.analyzer else ENGLISH, threads=workers.threads
                )
            return text, tags

        step = "analysing" if analysed else "segmenting"
        (source, first), (target, second) = workers.map(step, read_side, range(2))
        # Statistics alone keep little for each cell, so they can take larger shards.
        scale = 3 if self.settings.method == "statistical" else 1
        corpus = make_corpus(
            source, target, self.settings.max_length, flipped, given, pairs.first_line, scale
        )
        if not analysed or first is None or second is None:
            return corpus
        return replace(corpus, analyses=(first, second))

    def prepare(self, corpus: Corpus, workers: Workers) -> Prepared:
        """Each step has stretches that only one thread can work on, so they run side by side."""
        tests = self.settings.cognate_tests
        cognates, related, target, source, _ = together(
            partial(find_cognates, corpus, self.transliterator, tests, workers),
            partial(self._related_words, corpus, replace(workers, progress=no_progress)),
            partial(stems_of, corpus, 1),
            partial(stems_of, corpus, 0),
            partial(self._shipped_lexicon, corpus),  # It is built once, and linking will need it.
            threads=workers.threads,
        )
        if not (self.glossary or related):
            return Prepared(corpus, (source, target), cognates, cognates)
        glossary = self._look_up(corpus) if self.glossary else None

        def prior(index: int) -> Evidence:
            """The shipped lexicon is left out, since the shipped model says what it does."""
            found = [cognates[index], *related[index : index + 1]]
            if glossary:
                shard = corpus.shard(index)
                found.append(glossary.matches(shard).evidence(shard))
            return Evidence.merged(found)

        priors = workers.gather("looking up words", prior, corpus.shard_indices)
        return Prepared(corpus, (source, target), cognates, priors, related)

    def learn(
        self,
        parts: Sequence[Callable[[], Prepared]],
        stats: CorpusStats,
        languages: CorpusLanguages,
        storage: Storage,
        workers: Workers,
    ) -> Trained:
        """Do all the work that needs the whole corpus."""
        known = languages.analysed and is_english_and_arabic(languages.pair)
        shipped, size = known and not self.settings.from_scratch, sum(stats.sizes)
        model = self._pretrained.model if shipped else AlignmentModel.empty()
        if not shipped and 0 < size < _SMALL_CORPUS:
            _log.info(f"statistics need thousands of pairs to be reliable, and there are {size}")
        if size >= (FEWEST_PAIRS_TO_TRAIN if shipped else 1):
            sides = zip(model.sides, stats.words, strict=True)
            source, target = together(
                *(partial(side.meeting, words) for side, words in sides), threads=workers.threads
            )
            start = replace(model, source=source, target=target)
            used = list(compress(parts, stats.sizes))
            number = partial(_numbered, start=start, keep=storage.keep)
            batches = storage.once(
                "numbering", lambda: list(workers.spread("numbering words", number, used))
            )
            model = train(model, start, batches, stats.cells, storage, workers)
        scorer = self._pretrained_scorer(languages.pair, languages.analysed)
        return Trained(model, languages.analysed, scorer, languages.pair)

    def refit(self, part: Prepared, trained: Trained, gold: LinkFile) -> Trained:
        """Return `trained` with its scorer fitted to the `gold` links of the first lines."""
        if not trained.scorer.networks:  # The first saved aligners of other languages have none.
            general = Pretrained.shipped().general_scorer
            trained = replace(trained, scorer=general.for_languages(part.corpus.languages))
        method = self.hybrid(part, trained, Workers(threads=1))
        return replace(trained, scorer=refit(method.scorer, part.corpus, method.candidates, gold))

    def link(self, part: Prepared, trained: Trained | None, workers: Workers) -> Alignment:
        corpus, settings = part.corpus, self.settings
        method: RuleBased | Statistical | Hybrid
        if trained is None:
            method = RuleBased(settings, self._clues(part))
        elif settings.scores_links and self.scorer(trained).networks:
            method = self.hybrid(part, trained, workers)
        else:
            decoder = PosteriorDecoder.of(trained.model, part.stems, part.priors)
            method = Statistical(settings, corpus, part.cognates, decoder)

        def link(index: int) -> tuple[ShardLinks, TokenLinks]:
            shard = corpus.shard(index)
            links = method.link(index, shard)
            return links, TokenLinks.of(corpus, shard, links)

        # An encoder shares the work on each shard among the threads itself.
        outer = workers if self.encoder is None else workers.alone()
        return Alignment.gather(corpus, outer.gather("linking", link, corpus.shard_indices))

    def hybrid(self, part: Prepared, trained: Trained, workers: Workers) -> Hybrid:
        corpus, scorer = part.corpus, self.scorer(trained)
        decoder = PosteriorDecoder.of(trained.model, part.stems, part.priors)
        if scorer is not trained.scorer:
            trained = replace(trained, scorer=scorer)
        spelled = scorer.extended and not trained.is_specialised
        readers = [
            TraitReader.of(corpus, side, role, decoder, part.stems[side], trained.names, spelled)
            for role, side in enumerate(scorer.sides)
        ]
        finder = CandidateFinder(corpus, readers, scorer.extended, self.encoder, workers)
        return Hybrid(self.settings, self._clues(part), decoder, finder, scorer, part.related)

    def scorer(self, trained: Trained) -> Scorer:
        """The trained one, followed by one that reads the encoder if need be."""
        scorer = trained.scorer
        if self.encoder is None or scorer.reads_embeddings:
            return scorer
        pretrained = self._pretrained
        if trained.is_specialised:
            return scorer.then(pretrained.embedding_scorer)
        if not scorer.networks and trained.languages:  # The first saved aligners have none.
            scorer = pretrained.general_scorer.for_languages(trained.languages)
        return scorer.then(pretrained.neutral_scorer)

    def _pretrained_scorer(self, pair: Pair, analysed: bool) -> Scorer:
        if self.settings.method != "hybrid":
            return Scorer()
        if analysed and is_english_and_arabic(pair):
            return self._pretrained.scorer
        return self._pretrained.general_scorer.for_languages(pair)

    def _related_words(self, corpus: Corpus, workers: Workers) -> list[Evidence]:
        """Each shard's words of like meaning. The first saved scorers were trained without them."""
        analysed = corpus.analyses is not None
        scorer = (
            self.trained.scorer
            if self.trained
            else self._pretrained_scorer(corpus.languages, analysed)
        )
        if self.settings.from_scratch or not scorer.extended:
            return []
        meanings = ConceptTable.shipped().over(corpus)
        return workers.gather(
            "looking up meanings",
            lambda n: meanings.evidence(corpus.shard(n)),
            corpus.shard_indices,
        )

    def _shipped_lexicon(self, corpus: Corpus) -> Lexicon | None:
        settings = self.settings
        has_rules = settings.scores_links or settings.method == "rules"
        is_used = has_rules and corpus.analyses is not None and not settings.from_scratch
        return self._pretrained.lexicon if is_used else None

    def _clues(self, part: Prepared) -> CorpusClues:
        corpus, shipped = part.corpus, self._shipped_lexicon(part.corpus)
        lookups = [self._look_up(corpus)] if self.glossary else []
        lookups += [shipped.over(corpus)] if shipped else []
        return CorpusClues(corpus, part.cognates, lookups)

    def _needs_analysis(self, pair: Pair, sample: Sample) -> bool:
        method, wanted = self.settings.method, self.settings.languages != "other"
        if method == "statistical":
            return False
        if wanted and all(side.analyzer for side in pair) and pair[0].code != pair[1].code:
            return True
        found = f"the text is in '{pair[0].tag}' and '{pair[1].tag}' (--languages)"
        if method == "rules":
            if not sample.is_tagged and not all(side.analyzer for side in pair):
                _log.warning(f"{found}. Only English and Arabic have tags that are no guesses")
            return True
        if wanted and all(side.script != UNKNOWN for side in pair):
            _log.info(f"{found}, not English and Arabic, so it gets the general scorer")
        return False

    def _look_up(self, corpus: Corpus) -> Lookup:
        """The user's glossary, cut and folded as the corpus is."""
        if corpus.languages not in self._lexicons:
            self._lexicons[corpus.languages] = Lexicon.build(self.glossary, corpus.languages)
        return self._lexicons[corpus.languages].over(corpus)

    @property
    def _pretrained(self) -> Pretrained:
        return self.pretrained or Pretrained.shipped()

    @cached_property
    def _lexicons(self) -> dict[Pair, Lexicon]:
        return {}


def _numbered(
    kept: Callable[[], Prepared],
    start: AlignmentModel,
    keep: Callable[[PairBatch], Callable[[], PairBatch]],
) -> SizedBatch:
    """A part as EM sees it, and its number of pairs."""
    part = kept()
    words, lines = (
        PosteriorDecoder.of(start, part.stems, part.priors).words,
        part.corpus.shard_lines,
    )
    return keep(PairBatch.of(words, lines, part.priors)), sum(map(len, lines))
