"""Refit the two shipped networks that read an encoder, to follow the shipped plain scorers.

    python -m experiments.models.encoder_scorers DATA NTREX OPUS

The three folders are those that `scorer_text.Sources` describes. This needs the embeddings extra.
"""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aligner import Aligner, Settings
from aligner.embeddings.files import DEFAULT_ENCODER
from aligner.embeddings.words import WordEncoder
from aligner.hybrid.candidates import Encoder
from aligner.hybrid.descent import LabelledLinks, Schedule, fit_network
from aligner.hybrid.features import Layout
from aligner.hybrid.refitting import Labelled, examples_after
from aligner.hybrid.scorer import Scorer
from aligner.hybrid.traits import CATEGORIES
from aligner.pipeline.pretrained import Pretrained
from aligner.pipeline.pretraining_samples import RememberingEncoder, Situation, TeachingCorpus
from bitext.runtime.workers import Workers
from bitext.storage.manifests import MANIFEST
from experiments.common import ROOT
from experiments.models.labelled_links import LabelledPairs, labelled_news, labelled_pairs
from experiments.models.scorer_text import Pair, Sources
from smt.transliterators import load_transliterator

FOLDER = ROOT / "aligner/data/model"
SCHEDULE = Schedule(steps=1_500, rate=3e-3, l2_penalty=1e-3, dropout=0.3)
SMALL_CORPUS = 150
SMOOTHED_LABELS = 0.005, 0.985  # With so few labels, zero and one would make a network too sure.


def in_situations(aligner: Aligner, gold: LabelledPairs, others: list[Pair]) -> Iterator[Labelled]:
    """The labelled pairs in a large corpus, in a small one, and as new text for a saved model."""
    corpus = TeachingCorpus(gold.pairs + others, Workers())
    shown, rest = np.split(np.arange(len(corpus.pairs)), [len(gold.pairs)])
    for situation in (
        Situation(aligner, shown, rest),
        Situation(aligner, shown, rest[:SMALL_CORPUS]),
        Situation(aligner, shown, rest, unseen=bool(others)),
    ):
        yield from corpus.labelled(situation, gold.links)


def refitted(pretrained: Pretrained, sources: Sources, encoder: Encoder) -> Pretrained:
    def fitted(*parts: LabelledLinks) -> Scorer:
        examples = LabelledLinks.joined(parts)
        examples = examples._replace(labels=examples.labels.clip(*SMOOTHED_LABELS))
        return Scorer([fit_network(examples, CATEGORIES, SCHEDULE)])

    analysing = Aligner(
        transliterator=load_transliterator(), encoder=encoder, pretrained=pretrained
    )
    general = replace(analysing, settings=Settings(languages="other"))
    news = labelled_news(sources.data)
    arabic, others = list(in_situations(analysing, news, sources.prose("eng", "ara"))), []
    for language, gold in (labelled_pairs(sources.flores, without=()) | {"ara": news}).items():
        text = list(zip(sources.news("eng"), sources.news(language), strict=True))
        # The labelled Japanese is cut into words, and the news is not.
        others += in_situations(general, gold, [] if language == "jpn" else text)
    own = examples_after(pretrained.scorer, Layout(embeddings=True), arabic)
    shared = examples_after(pretrained.general_scorer, Layout(embeddings=True), others)
    # The Arabic network has few labels of its own, and gains from those of the other languages.
    return replace(
        pretrained, embedding_scorer=fitted(own, own, shared), neutral_scorer=fitted(shared)
    )


def ship(pretrained: Pretrained) -> None:
    """Replace the shipped model, and keep its record of what it was trained on."""
    inputs = json.loads((FOLDER / MANIFEST).read_text("utf-8"))["inputs"]
    pretrained.save(FOLDER, inputs, overwrite=True)


def main() -> None:
    sources = Sources.from_command_line(__doc__)
    encoder = RememberingEncoder(WordEncoder(DEFAULT_ENCODER))
    ship(refitted(Pretrained.load(FOLDER), sources, encoder))


if __name__ == "__main__":
    main()
