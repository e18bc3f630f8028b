"""Teaching the general scorer, which aligns any pair of languages but English and Arabic."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aligner import Aligner
from aligner.hybrid.candidates import attention
from aligner.lexicon.glossary import Entry
from aligner.pipeline.pretraining_samples import RememberingEncoder, Situation
from experiments.models.scorer_text import TeachingText

_SURE_ATTENTION = 0.8


def glossary_of(encoder: RememberingEncoder) -> list[Entry]:
    """A stand-in for a user's glossary: some of the long words that the encoder is sure of."""
    terms = {
        (source[i], target[j])
        for (source, target), similarities in encoder.known.items()
        for i, j in np.argwhere(attention(similarities) > _SURE_ATTENTION).tolist()
        if len(source[i]) > 3
    }
    return [Entry(source, target, None) for source, target in sorted(terms)[::4]]


def situations(
    student: Aligner, text: TeachingText, glossary: list[Entry], number: int
) -> Iterator[Situation]:
    """Each taught pair is seen twice. The text's `number` varies the corpus's size and the aids."""
    taught = np.arange(len(text.taught))
    others = len(taught) + np.arange(len(text.others))
    unaided = replace(student, settings=replace(student.settings, from_scratch=True))
    aids = [student, unaided, student, replace(student, glossary=glossary), student]
    yield Situation(student, taught, others)
    small = others[: (100, 400, 900)[number % 3]]
    yield Situation(aids[number % len(aids)], taught[::2], small)
    yield Situation(student, taught[1::4], others[:1_000], unseen=True)
    for lines in np.array_split(taught[3::4], 1 + number % 4):
        yield Situation(aids[(number + 2) % len(aids)], lines, others[:0])
