"""Rebuild the aligner's shipped scorers.

    python -m experiments.models.build_aligner_model DATA NTREX OPUS

The three folders are those that `scorer_text.Sources` describes. This needs the embeddings extra.

The word model and the lexicon stay as they are, because saved aligners read the shipped lexicon and
must keep their links. `smt-suite aligner-train` makes both anew.
"""

from dataclasses import replace

from aligner import Aligner, read_glossary
from aligner.embeddings.files import DEFAULT_ENCODER
from aligner.embeddings.words import FirstWordEncoder, WordEncoder
from aligner.hybrid.candidates import Encoder
from aligner.hybrid.scorer import Scorer
from aligner.pipeline.pretrained import Pretrained
from aligner.pipeline.pretraining import distil, prepare_lesson
from aligner.pipeline.pretraining_samples import RememberingEncoder, TeachingCorpus
from bitext.runtime.workers import Workers
from experiments.models.encoder_scorers import FOLDER, refitted, ship
from experiments.models.labelled_links import LabelledPairs, labelled_news
from experiments.models.scorer_general import general_scorer
from experiments.models.scorer_text import Sources, arabic_text
from smt.transliterators import load_transliterator


def arabic_scorer(sources: Sources, news: LabelledPairs, encoder: Encoder) -> Scorer:
    lexicons = sorted(sources.data.glob("lexicons/*.tsv.gz"))
    glossary = [entry for path in lexicons for entry in read_glossary(path)]
    aligner = Aligner(transliterator=load_transliterator(), glossary=glossary, encoder=encoder)
    taught, others = arabic_text(sources)
    corpus = TeachingCorpus(news.pairs + taught + others, Workers())
    blank = Scorer.untrained(Pretrained.shipped().scorer.words)
    gold, lesson = prepare_lesson(aligner, corpus, news.links, len(taught), blank)
    return distil(blank.words, gold, lesson)


def main() -> None:
    sources = Sources.from_command_line(__doc__)
    news = labelled_news(sources.data)
    encoder = RememberingEncoder(FirstWordEncoder(DEFAULT_ENCODER))
    pretrained = replace(
        Pretrained.load(FOLDER),
        scorer=arabic_scorer(sources, news, encoder),
        general_scorer=general_scorer(sources, news, encoder),
    )
    ship(refitted(pretrained, sources, RememberingEncoder(WordEncoder(DEFAULT_ENCODER))))


if __name__ == "__main__":
    main()
