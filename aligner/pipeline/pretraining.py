"""Pretraining: an English-Arabic word model, a lexicon, and scorers distilled from an encoder.

A few labelled pairs fit *teachers*, which see an encoder's similarities. They label much more text,
and *students*, which need no encoder, learn from their labels. The students must not rely on having
seen a sentence, so each half of the taught text is aligned with a model and lexicon made without
it, in each of the situations that users bring.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from aligner.hybrid.descent import Schedule, fit_network
from aligner.hybrid.features import Layout
from aligner.hybrid.refitting import Labelled, examples_after
from aligner.hybrid.scorer import Scorer
from aligner.hybrid.traits import CATEGORIES, OWN_WORDS
from aligner.lexicon.glossary import Entry
from aligner.mining.lexicon import mine_lexicon
from aligner.pipeline.aligner import Aligner, Trained
from aligner.pipeline.pretrained import Pretrained
from aligner.pipeline.pretraining_samples import (
    Lines,
    Offered,
    RememberingEncoder,
    Situation,
    TeacherLabels,
    TeachingCorpus,
)
from aligner.pipeline.runner import align_whole
from aligner.settings import Settings
from bitext.errors import UserError
from bitext.links import LinkFile
from bitext.runtime.workers import Workers

TEACHER = Schedule(steps=600, rate=3e-3, l2_penalty=3e-3, dropout=0.3)
STUDENT = Schedule(steps=10_000, rate=6e-3, l2_penalty=3e-5, batch=1_024)
_TEACHERS, _STUDENTS = 4, 2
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
    encoder, corpus = RememberingEncoder(aligner.encoder), TeachingCorpus(pairs, workers)
    text = np.arange(len(labelled), len(pairs))
    whole = knowledge_of(aligner, corpus, text, Scorer())
    blank = Scorer.untrained([side.words[:OWN_WORDS] for side in whole.model.sides])

    for_teachers: list[Labelled] = []
    to_label: list[Offered] = []
    for_students: list[Offered] = []
    for half, (taught, others) in enumerate(halves(text, teach)):
        known = replace(knowledge_of(aligner, corpus, others, Scorer()), scorer=blank)
        student = replace(aligner, glossary=(), encoder=None, pretrained=known)
        teacher = replace(student, encoder=encoder)
        for_teachers += corpus.labelled(Situation(teacher, labelled, taught), gold)
        to_label += corpus.offered(Situation(teacher, taught, others[:0]))
        for situation in situations(student, aligner.glossary, taught, others, half):
            for_students += corpus.offered(situation)

    labels = TeacherLabels.of(fit_teachers(for_teachers), to_label)
    scorer = fit_students(blank.words, list(map(labels.given_to, for_students)))
    general = Pretrained.shipped().general_scorer
    unanalysed = replace(aligner, settings=Settings(languages="other"), encoder=encoder)
    for_general = corpus.labelled(Situation(unanalysed, labelled, text[:teach]), gold)
    return replace(
        knowledge_of(aligner, corpus, text, scorer),
        scorer=scorer,
        embedding_scorer=fit_to_encoder(scorer, for_teachers),
        general_scorer=general,
        neutral_scorer=fit_to_encoder(general, for_general),
    )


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
    return replace(Pretrained.empty(), model=trained.model.pruned(_LEAST_COUNT), entries=entries)


def fit_to_encoder(before: Scorer, shards: Sequence[Labelled], seed: int = 0) -> Scorer:
    """One network that follows the scorer `before`, and reads an encoder."""
    examples = examples_after(before, Layout(embeddings=True), shards)
    return Scorer([fit_network(examples, CATEGORIES, replace(TEACHER, seed=seed))])


def fit_teachers(shards: Sequence[Labelled]) -> list[Scorer]:
    return [fit_to_encoder(Scorer(), shards, seed) for seed in range(_TEACHERS)]


def fit_students(words: Sequence[Sequence[str]], shards: Sequence[Labelled]) -> Scorer:
    scorer = Scorer((), words)
    for seed in range(_STUDENTS):
        examples = examples_after(scorer, Layout(embeddings=False), shards)
        network = fit_network(examples, CATEGORIES, replace(STUDENT, seed=seed))
        scorer = scorer.then(Scorer([network]))
    return scorer
