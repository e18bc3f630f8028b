"""Teaching the general scorer, which aligns any pair of languages but English and Arabic."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from aligner import Aligner, Settings
from aligner.hybrid.candidates import Encoder, attention
from aligner.hybrid.refitting import Labelled
from aligner.hybrid.scorer import Scorer
from aligner.hybrid.traits import OWN_WORDS
from aligner.lexicon.glossary import Entry
from aligner.pipeline.pretrained import Pretrained
from aligner.pipeline.pretraining import STUDENT, fit_students, fit_teachers
from aligner.pipeline.pretraining_samples import (
    DistillationText,
    RememberingEncoder,
    Situation,
    TeacherLabels,
    TeachingCorpus,
)
from aligner.statistical.stems import stems_in
from bitext.languages import ENGLISH
from bitext.links import Links, link_keys
from bitext.runtime.workers import Workers
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText, bounds_of
from experiments.models.labelled_links import LabelledPairs, labelled_pairs
from experiments.models.scorer_text import Sources, TeachingText, general_texts
from smt.transliterators import load_transliterator

_SURE_ATTENTION = 0.8
_SYLLABLE = re.compile("[\uac00-\ud7a3]")


def general_scorer(sources: Sources, news: LabelledPairs, encoder: Encoder) -> Scorer:
    """`news` has the labelled English-Arabic pairs."""
    blank = Scorer.untrained([common_english_stems(sources), ()])
    student = Aligner(
        Settings(languages="other"),
        load_transliterator(),
        pretrained=replace(Pretrained.empty(), general_scorer=blank),
    )
    gold = list(labelled_by_gold(replace(student, encoder=encoder), sources, news))
    lessons = {}
    for number, (name, text) in enumerate(general_texts(sources).items()):
        remembering = RememberingEncoder(encoder)
        lessons[name] = lesson_on(text, student, remembering, number)
        if name == "eng-kor":
            syllables = Syllables(list(remembering.known), text, student)

    def taught_by(teachers: Sequence[Scorer]) -> list[Labelled]:
        shards = syllables.labelled(TeacherLabels.of(teachers, lessons["eng-kor"].for_teachers))
        return shards + [s for lesson in lessons.values() for s in lesson.taught_by(teachers)]

    teachers = fit_teachers(blank.words, gold, taught_by)
    return fit_students(blank.words, taught_by(teachers), STUDENT)


def common_english_stems(sources: Sources) -> list[str]:
    lines = sources.news("eng") + sources.flores("eng")
    lines += [english for english, _ in sources.tatoeba("eng", "fin")[::4]]
    text = segment_text(TokenizedText.from_lines(lines), ENGLISH)
    stems = stems_in(text)
    counts = Counter(stems.ids[np.arange(len(text.rows))].tolist())
    return [stems.stems[stem] for stem, _ in counts.most_common(OWN_WORDS)]


def labelled_by_gold(teacher: Aligner, sources: Sources, news: LabelledPairs) -> Iterator[Labelled]:
    for language, gold in (labelled_pairs(sources.flores) | {"ara": news}).items():
        others = list(zip(sources.news("eng"), sources.news(language), strict=True))
        corpus = TeachingCorpus(gold.pairs + others, Workers())
        shown, rest = np.split(np.arange(len(corpus.pairs)), [len(gold.pairs)])
        yield from corpus.labelled(Situation(teacher, shown, rest), gold.links)


def lesson_on(
    text: TeachingText, student: Aligner, encoder: RememberingEncoder, number: int
) -> DistillationText:
    corpus = TeachingCorpus(text.taught + text.others, Workers())
    taught, others = np.split(np.arange(len(corpus.pairs)), [len(text.taught)])
    seen = corpus.offered(Situation(replace(student, encoder=encoder), taught, others[:1_320]))
    varied = situations(student, text, glossary_of(encoder), number)
    return DistillationText(
        seen, [shard for situation in varied for shard in corpus.offered(situation)]
    )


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


class Syllables:
    """Korean cut into syllables, which stands in for the scripts that are cut into characters.

    Each syllable takes the links of its word. `words` has those of each of the text's taught pairs.
    """

    def __init__(
        self, words: Sequence[Sequence[Sequence[str]]], text: TeachingText, student: Aligner
    ) -> None:
        def cut(korean: str) -> str:
            return " ".join(_SYLLABLE.sub(r" \g<0> ", korean).split())

        self._starts = [
            bounds_of(np.array([len(cut(word).split()) for word in korean])) for _, korean in words
        ]
        taught = [(" ".join(english), cut(" ".join(korean))) for english, korean in words]
        text = TeachingText(taught, [(english, cut(korean)) for english, korean in text.others])
        corpus = TeachingCorpus(text.taught + text.others, Workers())
        self._shards = [s for way in situations(student, text, [], 1) for s in corpus.offered(way)]

    def labelled(self, of_words: TeacherLabels) -> list[Labelled]:
        links = Links.from_keys(of_words.keys, len(self._starts))
        cells = [
            (line, i, syllable, number)
            for line, starts in enumerate(self._starts)
            for number, (i, j) in enumerate(links[line], links.span(line).start)
            for syllable in range(starts[j], starts[j + 1])
        ]
        *places, numbers = np.array(cells).T
        labels = TeacherLabels(link_keys(*places), of_words.probability[np.append(numbers, -1)])
        return list(map(labels.given_to, self._shards))
