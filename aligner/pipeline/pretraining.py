"""Pretraining: an English-Arabic word model, a lexicon, and scorers distilled from an encoder.

A few labelled pairs fit *teachers*, which see an encoder's similarities. They label much more text,
and *students*, which need no encoder, learn from their labels. The students must not rely on having
seen a sentence, so each half of the taught text is aligned with a model and lexicon made without
it, in each of the situations that users bring.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from aligner.hybrid.descent import Schedule, fit_network
from aligner.hybrid.features import Layout
from aligner.hybrid.refitting import Labelled, examples_after
from aligner.hybrid.scorer import Scorer, calibrated
from aligner.hybrid.traits import CATEGORIES, OWN_WORDS
from aligner.lexicon.glossary import Entry, pack_entries
from aligner.mining.lexicon import mine_lexicon
from aligner.pipeline.aligner import Aligner, Trained
from aligner.pipeline.pretrained import Pretrained
from aligner.pipeline.pretraining_samples import (
    DistillationText,
    Lines,
    RememberingEncoder,
    Situation,
    TeachingCorpus,
    cautiously_labelled,
)
from aligner.pipeline.runner import align_whole
from aligner.settings import Settings
from bitext.errors import UserError
from bitext.links import LinkFile
from bitext.runtime.workers import Workers

TEACHER = Schedule(steps=1_000, rate=3e-3, l2_penalty=3e-4, dropout=0.3)
FOLLOWER = Schedule(steps=600, rate=3e-3, l2_penalty=1e-3, dropout=0.3)
STUDENT = Schedule(steps=8_000, rate=6e-3, l2_penalty=3e-5, batch=1_024)
_TEACHERS_OF_A_KIND, _COMMITTEE = 4, 4
_STUDENTS = 2  # The networks in a scorer's chain.
_RUN_OF_LINES = 250  # Neighbouring lines are alike, so they go to the same half.
_SMALL_CORPUS = 350
_LEAST_COUNT, _LEAST_WEIGHT = 0.01, 0.005
_UNAIDED = Settings(languages="en-ar", from_scratch=True)


def pretrain(
    aligner: Aligner, pairs: Sequence[tuple[str, str]], gold: LinkFile, teach: int, workers: Workers
) -> Pretrained:
    """`gold` covers the first pairs, used only for scoring. The next `teach` get labelled."""
    labelled = np.arange(len(gold.possible))
    if aligner.encoder is None or len(labelled) + teach > len(pairs):
        raise UserError(f"this needs an encoder and at least {len(labelled) + teach} pairs")
    aligner = replace(aligner, encoder=RememberingEncoder(aligner.encoder))
    corpus = TeachingCorpus(pairs, workers)
    text = np.arange(len(labelled), len(pairs))
    whole = knowledge_of(aligner, corpus, text, Scorer())
    blank = Scorer.untrained([side.words[:OWN_WORDS] for side in whole.model.sides])

    for_teachers, lesson = prepare_lesson(aligner, corpus, gold, teach, blank)
    scorer = distil(blank.words, for_teachers, lesson)
    general = Pretrained.shipped().general_scorer
    unanalysed = replace(aligner, settings=Settings(languages="other"))
    for_general = corpus.labelled(Situation(unanalysed, labelled, text[:teach]), gold)
    return replace(
        knowledge_of(aligner, corpus, text, scorer),
        scorer=scorer,
        embedding_scorer=_reading_encoder(scorer, for_teachers),
        general_scorer=general,
        neutral_scorer=_reading_encoder(general, for_general),
    )


def prepare_lesson(
    aligner: Aligner, corpus: TeachingCorpus, gold: LinkFile, teach: int, blank: Scorer
) -> tuple[list[Labelled], DistillationText]:
    """The candidates of the pairs that `gold` covers, and of the `teach` pairs after those."""
    labelled, text = np.split(np.arange(len(corpus.pairs)), [len(gold.possible)])
    for_teachers: list[Labelled] = []
    lesson = DistillationText([], [])
    for half, (taught, others) in enumerate(halves(text, teach)):
        known = replace(knowledge_of(aligner, corpus, others, Scorer()), scorer=blank)
        teacher = replace(aligner, glossary=(), pretrained=known)
        for_teachers += corpus.labelled(Situation(teacher, labelled, taught), gold)
        lesson.for_teachers.extend(corpus.offered(Situation(teacher, taught, others[:0])))
        student = replace(teacher, encoder=None)
        for situation in situations(student, aligner.glossary, taught, others, half):
            lesson.for_students.extend(corpus.offered(situation))
    return for_teachers, lesson


def halves(text: Lines, teach: int) -> Iterator[tuple[Lines, Lines]]:
    """Each half of the first `teach` lines, with the rest of the text."""
    run = min(_RUN_OF_LINES, teach // 2)
    for half in range(2):
        taught = text[:teach][np.arange(teach) // run % 2 == half]
        yield taught, np.setdiff1d(text, taught)


def situations(
    student: Aligner, glossary: Sequence[Entry], taught: Lines, others: Lines, half: int
) -> Iterator[Situation]:
    """A large corpus, single pairs, small corpora with or without a glossary, and no knowledge."""
    assert student.pretrained is not None
    none = others[:0]
    yield Situation(student, taught, others)
    single = Trained(student.pretrained.model, True, student.pretrained.scorer)
    yield Situation(replace(student, trained=single), taught[::2], none)
    small = np.array_split(taught[1::2], len(taught) // 2 // _SMALL_CORPUS + 1)
    for number, lines in enumerate(small):
        yield Situation(replace(student, glossary=() if number % 3 else glossary), lines, none)
    unaided = replace(student, settings=_UNAIDED)
    if half:
        yield Situation(replace(unaided, transliterator=None), taught[::4], others[::6])
    else:
        yield Situation(unaided, taught[::4], others)


def knowledge_of(
    aligner: Aligner, corpus: TeachingCorpus, lines: Lines, scorer: Scorer
) -> Pretrained:
    """The word model of these lines, and the lexicon of the links that `scorer` makes there."""
    pretrained = replace(Pretrained.empty(), scorer=scorer)
    aligner = replace(aligner, settings=_UNAIDED, encoder=None, pretrained=pretrained)
    alignment, trained = align_whole(aligner, corpus.read(lines), corpus.workers)
    assert trained is not None
    entries = [
        Entry(pair.source, pair.target, pair.weight)
        for pair in mine_lexicon(alignment, function_words=True, fragments=True)
        if pair.kind != "compound" and pair.weight >= _LEAST_WEIGHT
    ]
    model = trained.model.pruned(_LEAST_COUNT)
    return replace(Pretrained.empty(), model=model, entries=pack_entries(entries))


def distil(
    words: Sequence[Sequence[str]], gold: Sequence[Labelled], lesson: DistillationText
) -> Scorer:
    """From the gold to teachers, from those to a committee of students, and from that to one.

    With little text, each student learns some of its teachers' noise. Their mean has less of it.
    """
    teachers = fit_teachers(words, gold, lesson.taught_by)
    committee = []
    for member in range(_COMMITTEE):
        schedule = replace(STUDENT, steps=STUDENT.steps * 2 // 5, seed=_STUDENTS * member)
        committee.append(
            fit_students(words, lesson.taught_by(teachers[member::_COMMITTEE]), schedule)
        )
    agreed = [
        cautiously_labelled(c, np.mean([calibrated(s.score(c)) for s in committee], axis=0))
        for c, _ in lesson.for_students
    ]
    schedule = replace(STUDENT, steps=STUDENT.steps * 3 // 5, l2_penalty=STUDENT.l2_penalty / 3)
    return fit_students(words, agreed, schedule)


def fit_teachers(
    words: Sequence[Sequence[str]],
    gold: Sequence[Labelled],
    taught_by: Callable[[Sequence[Scorer]], Sequence[Labelled]],
) -> list[Scorer]:
    """Fit teachers to `gold`. `taught_by` gives the students' text with some teachers' labels.

    A teacher of so few pairs is erratic, so there are several, of three kinds: with the basic
    features, with all of them, and following a first, quickly trained student.
    """
    # A teacher says whether a link is right, be it sure or only possible.
    gold = [shard._replace(weights=np.sign(shard.weights)) for shard in gold]
    teachers = [
        teacher
        for extended in (False, True)
        for teacher in _teachers(Scorer(), Layout(True, extended), gold, TEACHER)
    ]
    first = fit_students(words, taught_by(teachers), replace(STUDENT, steps=STUDENT.steps // 4))
    teachers += map(first.then, _teachers(first, Layout(embeddings=True), gold, FOLLOWER))
    return teachers


def _teachers(
    before: Scorer, layout: Layout, gold: Sequence[Labelled], schedule: Schedule
) -> Iterator[Scorer]:
    examples = examples_after(before, layout, gold)
    for seed in range(_TEACHERS_OF_A_KIND):
        yield Scorer([fit_network(examples, CATEGORIES, replace(schedule, seed=seed))])


def fit_students(
    words: Sequence[Sequence[str]], shards: Sequence[Labelled], schedule: Schedule
) -> Scorer:
    scorer = Scorer((), words)
    for seed in range(schedule.seed, schedule.seed + _STUDENTS):
        examples = examples_after(scorer, Layout(embeddings=False), shards)
        network = fit_network(examples, CATEGORIES, replace(schedule, seed=seed))
        scorer = scorer.then(Scorer([network]))
    return scorer


def _reading_encoder(before: Scorer, gold: Sequence[Labelled]) -> Scorer:
    """The network that follows the scorer `before` when there is an encoder."""
    return next(_teachers(before, Layout(embeddings=True), gold, FOLLOWER))
