"""Taking a corpus of any size through an aligner's steps, part by part.

Nothing that is learned or linked depends on where the parts are cut, or on who works on them.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from aligner.alignment import Alignment
from aligner.evaluation.scoring import Gold
from aligner.pipeline import memory_estimates
from aligner.pipeline.aligner import Aligner, Prepared, Trained
from aligner.pipeline.corpus_stats import CorpusStats, Skipped
from aligner.pipeline.inputs import Part
from aligner.pipeline.languages import CorpusLanguages
from aligner.pipeline.memory_estimates import ModelSize, Sharing
from aligner.pipeline.sampling import Sample
from bitext.languages.detection import FEWEST_WORDS_TO_TELL
from bitext.links import check_against
from bitext.runtime.scratch import Spilled, Storage
from bitext.runtime.workers import Workers, map_shards, together

Result = TypeVar("Result")

# A trained model knows its languages, so the start of the text is enough to tell their order.
_BYTES_TO_TELL_THE_ORDER = 200_000


@dataclass(frozen=True)
class Pipeline(Generic[Result]):
    """Runs an aligner, and applies `then` to each part's alignment where that part was linked.

    If `then` loads models of its own, its attribute `resting_bytes` says how large they are.
    """

    aligner: Aligner
    workers: Workers
    then: Callable[[Alignment], Result]
    input_bytes: int = 0  # About how large the corpus is, if that is known.

    def answer(self, parts: Iterable[Part]) -> Iterator[Result]:
        """Give each part's result before reading more. The aligner must not need to learn."""
        sample = Sample(_BYTES_TO_TELL_THE_ORDER)
        for part in parts:
            if min(len(" ".join(lines).split()) for lines in sample.sides) < FEWEST_WORDS_TO_TELL:
                sample.add(part)
                languages = self.aligner.survey(sample)
            sharing = Sharing.of_lone_part(self.workers, part, self._expected_model(part))
            steps = _Steps(self.aligner, languages, sharing.inner)
            result, skipped = steps.prepare_and_link(part, self.then)
            skipped.report()
            yield result

    def stream(self, parts: Iterable[Part]) -> Iterator[Result]:
        """Link a few parts at a time, as they are read. The aligner must not need to learn."""
        parts, steps, sharing, _ = self._begin(parts)
        all_skipped = Skipped()
        work = partial(steps.prepare_and_link, then=self.then)
        for result, skipped in sharing.outer.spread("linking", work, parts):
            all_skipped.add(skipped)
            yield result
        all_skipped.report()

    def learn(
        self, parts: Iterable[Part], gold: Gold | None = None
    ) -> tuple[Trained | None, Iterator[Result]]:
        """Train on the parts. Return the model, and an iterator that links them with it.

        All the lines that `gold` covers must be in the first part.
        """
        parts, steps, sharing, size = self._begin(parts)
        outer, storage = sharing.outer, Storage.in_memory()
        if size is not None:
            memory_estimates.require_disk(outer, self.input_bytes, steps.languages.analysed)
            storage = Storage.on_disk(outer.scratch)
        prepare = partial(steps.prepare_and_keep, keep=storage.keep, gold=gold)
        kept, stats, skipped = storage.once(
            "preparing", lambda: _gather(outer.spread("preparing", prepare, parts))
        )
        for _ in parts:  # A resumed run still hashes its input, and empties the spill folder.
            pass
        skipped.report()
        aligner, trained = self.aligner, self.aligner.trained
        if aligner.learns:
            if size is not None:
                model = self._with_resting_bytes(ModelSize.of(stats))
                sharing = Sharing.of_parts(self.workers, size, self.input_bytes, model)
                outer, steps = sharing.outer, replace(steps, workers=sharing.inner)
            elif self.workers.memory is not None:
                learning = memory_estimates.fitting_shards(sharing.inner, 0, ModelSize.of(stats))
                sharing = sharing._replace(learning=learning)
            trained = aligner.learn(kept, stats, steps.languages, storage, sharing.learning)
        if trained is not None:
            trained = replace(trained, scorer=aligner.scorer(trained))
            if gold is not None:
                trained = aligner.refit(kept[0](), trained, gold.links)
            trained.model.tables  # noqa: B018  # Made once, not by each thread or worker.
        link = partial(steps.link_kept, trained=trained, then=self.then)
        return trained, outer.spread("linking", link, kept)

    def _begin(self, parts: Iterable[Part]) -> tuple[Iterator[Part], "_Steps", Sharing, int | None]:
        """Return the parts, their steps, the workers that share them out, and a part's size.

        A lone part has no such size: it stays in memory, and the threads share its shards.
        """
        parts = iter(parts)
        first = list(islice(parts, 2))
        lone = len(first) == 1 and self.workers.cluster is None
        size = None if lone else memory_estimates.weight_of(first[0], self.workers)
        model = self._expected_model(first[0])
        if size is None:
            sharing = Sharing.of_lone_part(self.workers, first[0], model)
        else:
            sharing = Sharing.of_parts(self.workers, size, self.input_bytes, model)
        sample = Sample(_BYTES_TO_TELL_THE_ORDER if self.aligner.trained else None)
        if lone:
            sample.add(first[0])
            # Tokens need no language, and telling the languages needs only one thread.
            first[0], languages = together(
                partial(first[0].tokenized, sharing.inner),
                partial(self.aligner.survey, sample),
                threads=sharing.inner.threads,
            )
            parts = _emptying(first)
        else:
            parts = self._after_sampling(chain(_emptying(first), parts), sample, sharing.outer)
            languages = self.aligner.survey(sample)
        steps = _Steps(self.aligner, languages, sharing.inner)
        return parts, steps, sharing, size

    def _expected_model(self, first: Part) -> ModelSize:
        """With this, too small a budget is refused before any work is done."""
        size = ModelSize()
        if self.aligner.learns:
            size = ModelSize.expected(max(self.input_bytes, first.characters))
        elif self.aligner.trained:
            size = ModelSize.of_model(self.aligner.trained.model)
        return self._with_resting_bytes(size)

    def _with_resting_bytes(self, size: ModelSize) -> ModelSize:
        return size._replace(model=size.model + getattr(self.then, "resting_bytes", 0))

    def _after_sampling(
        self, parts: Iterator[Part], sample: Sample, outer: Workers
    ) -> Iterator[Part]:
        """Fill the sample, and give all the parts again. Those that it saw wait on disk."""
        held: list[Part] = []

        def until_full() -> Iterator[Part]:
            for part in parts:
                sample.add(part)
                if sample.is_full:
                    held.append(part)
                    return
                yield part

        def keep(part: Part) -> Spilled[Part]:
            # Tokens need no language, so the threads have work while the text is read.
            ready = part if outer.cluster else part.tokenized(outer.alone())
            return outer.scratch.spill_folder.keep(ready)

        outer.require_disk(0 if self.aligner.trained else self.input_bytes)
        waiting = list(map_shards(keep, until_full(), outer.threads))
        return chain(map(_taken_back, waiting), _emptying(held), parts)


@dataclass(frozen=True)
class _Steps:
    """All that is done to a single part. This is what a cluster's workers are sent."""

    aligner: Aligner
    languages: CorpusLanguages
    workers: Workers

    def prepare(self, part: Part) -> Prepared:
        corpus = self.aligner.corpus_of(part.tokenized(self.workers), self.languages, self.workers)
        return self.aligner.prepare(corpus, self.workers)

    def prepare_and_keep(
        self, part: Part, keep: Callable[[Prepared], Any], gold: Gold | None
    ) -> tuple[Callable[[], Prepared], CorpusStats, Skipped]:
        prepared = self.prepare(part)
        corpus = prepared.corpus
        if gold is not None and not corpus.first_line:
            check_against(gold.links.possible, *corpus.given.texts, gold.name)
        stats = CorpusStats()
        if self.aligner.learns:
            stats = CorpusStats.of(corpus, prepared.stems, self.workers.threads)
        return keep(prepared), stats, Skipped.of(corpus)

    def link_kept(
        self,
        kept: Callable[[], Prepared],
        trained: Trained | None,
        then: Callable[[Alignment], Result],
    ) -> Result:
        return then(self.aligner.link(kept(), trained, self.workers))

    def prepare_and_link(
        self, part: Part, then: Callable[[Alignment], Result]
    ) -> tuple[Result, Skipped]:
        prepared = self.prepare(part)
        alignment = self.aligner.link(prepared, self.aligner.trained, self.workers)
        return then(alignment), Skipped.of(prepared.corpus)


def align_whole(
    aligner: Aligner, pairs: Part, workers: Workers, gold: Gold | None = None
) -> tuple[Alignment, Trained | None]:
    """Align a corpus that fits in memory."""
    trained, (alignment,) = Pipeline(aligner, workers, unchanged).learn([pairs], gold)
    return alignment, trained


def unchanged(alignment: Alignment) -> Alignment:
    return alignment


def _gather(
    results: Iterable[tuple[Callable[[], Prepared], CorpusStats, Skipped]],
) -> tuple[list[Callable[[], Prepared]], CorpusStats, Skipped]:
    parts, whole, all_skipped = [], CorpusStats(), Skipped()
    for part, stats, skipped in results:
        parts.append(part)
        whole.add(stats)
        all_skipped.add(skipped)
    return parts, whole, all_skipped


def _emptying(parts: list[Part]) -> Iterator[Part]:
    while parts:
        yield parts.pop(0)


def _taken_back(spilled: Spilled[Part]) -> Part:
    part = spilled()
    spilled.discard()
    return part
